// What a package manager writes cannot be seen, except that a command which is there to edit the manifest will do so.
import { kindOf, write } from "../effects.ts";
import { isListed, Options } from "../options.ts";
import type { Program } from "../program.ts";
import { isKnown } from "../unknown.ts";

/**
 * Notes a write to the working directory's manifest when one of `commands` is told what to change. `mod:edit` is a
 * command of two words. With an option that is not `plain`, such as `--no-save`, `--global` or `--workspace`,
 * it may change another file or none.
 */
export function editsManifest(manifest: string, commands: string, plain: string): Program["follow"] {
  return ({ name, args, shell }) => {
    const [first = "", second] = args;
    const length = isListed(first, commands) ? 1 : isListed(`${first}:${second}`, commands) ? 2 : 0;
    if (length === 0 || !args.every(isKnown)) return;
    const rest = args.slice(length);
    const options = new Options(rest, { wholeWords: name === "go" });
    const isTold = options.operands.some((word) => !word.startsWith(".")) || rest.some((word) => word.includes("="));
    if (isTold && options.hasOnly(plain) && kindOf(shell, manifest) === "file") write(shell, manifest);
    return undefined;
  };
}
