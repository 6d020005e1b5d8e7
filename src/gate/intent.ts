import { resolve } from "node:path";
import { commandOf, type ToolCall } from "../codex/hooks.ts";
import { type PatchedFile, readPatch } from "../codex/patch.ts";
import { roleOf, type ToolRole } from "../codex/tools.ts";
import { printable, shellLine } from "../documents/text.ts";
import { type Argv, mcpEffect } from "./lists.ts";
import { checkedArgv, isAgentsCommand } from "./own-ground.ts";
import type { Analysis, ShellFiles, ShellSetting, Write } from "./shell/analysis.ts";
import { analyzeShell } from "./shell/analyze.ts";
import { FileView } from "./shell/file-view.ts";
import { Budget, MAX_PATH_LENGTH } from "./shell/limits.ts";

const MAX_PATCHED_FILES = 5000;

/** What a call of any tool would do, whoever makes it and wherever. */
export interface Intent extends Analysis {
  call: ToolCall;
  /** `finish` is no tool, but the message with which the agent ends its turn. */
  role: ToolRole | "finish";
  /** The command, the patched paths, or the input. */
  summary: string;
  /** Whether it runs code other than git's, in place or in a check. Only such a call can have run the tests. */
  runsCode: boolean;
}

export type Surroundings = Pick<ShellSetting, "files" | "variables">;

export function readIntent(call: ToolCall, { files, variables }: Surroundings): Intent {
  const role = roleOf(call.tool);
  const setting = { cwd: call.cwd, files, variables, harmless: isAgentsCommand };
  const text = commandOf(call);
  const plain = { ...doing("read"), call, role, summary: text ?? JSON.stringify(call.input ?? null), runsCode: false };
  const { argv, path } = (call.input ?? {}) as { argv?: unknown; path?: unknown };
  switch (role) {
    case "shell": {
      if (text === undefined) return { ...plain, ...unreadable("The call holds no command.") };
      const intent: Intent = { ...plain, ...analyzeShell(text, setting) };
      intent.runsCode =
        intent.effect === "opaque" && !isOpaqueOnlyBy(intent, setting, ([program]) => program === "git");
      const checked = intent.commands.map(checkedArgv).filter((each) => each !== undefined);
      return checked.reduce((sofar: Intent, each) => withCheck(sofar, each, setting), intent);
    }
    case "patch":
      return { ...plain, ...readPatchCall(text ?? "", call.cwd, files) };
    case "check":
      return withCheck(plain, Array.isArray(argv) ? argv.map(String) : [], setting);
    case "view":
      return { ...plain, reads: typeof path === "string" ? [resolve(call.cwd, path)] : [] };
    case "other": {
      const effect = mcpEffect(call.tool) ?? "opaque";
      const reasons =
        effect === "irreversible" ? [`${printable(call.tool)} changes something outside the repository.`] : [];
      return { ...plain, effect, reasons };
    }
    default:
      return plain;
  }
}

export function finishIntent(message: string, cwd: string): Intent {
  const call = { tool: "final_message", input: message, cwd, bySubagent: false };
  return { ...doing("read"), call, role: "finish", summary: message, runsCode: false };
}

/** For a call that `readIntent` failed on, perhaps for the very nesting of its input. */
export function unreadIntent(call: ToolCall): Intent {
  const summary = commandOf(call) ?? Bun.inspect(call.input, { depth: 2, compact: true });
  return { ...doing("opaque"), call, role: roleOf(call.tool), summary, runsCode: false };
}

/** Whether the script would be clear of opaque commands if those that `isListed` names were left out. */
export function isOpaqueOnlyBy(intent: Intent, surroundings: Surroundings, isListed: (argv: Argv) => boolean): boolean {
  if (intent.role !== "shell" || intent.effect !== "opaque" || !intent.commands.some(isListed)) return false;
  const harmless = (argv: Argv): boolean => isAgentsCommand(argv) || isListed(argv);
  return analyzeShell(intent.summary, { ...surroundings, cwd: intent.call.cwd, harmless }).effect !== "opaque";
}

/** A read that needs no state to be judged. */
export function isPlainRead({ effect, role }: Intent): boolean {
  return effect === "read" && role !== "other";
}

export function mayBePath(text: string): boolean {
  return text.length <= MAX_PATH_LENGTH && !text.includes("\0");
}

/** A check's writes are thrown away. What it would do beyond the machine is not, and the lists still name its commands. */
function withCheck(intent: Intent, argv: Argv, setting: ShellSetting): Intent {
  const script = argv.map((word) => (word === null ? '"$unknown"' : shellLine([word]))).join(" ");
  const { effect, reasons, commands } = analyzeShell(script, setting);
  const lasting = effect === "irreversible" && { effect, reasons };
  return { ...intent, ...lasting, commands: [...intent.commands, ...commands], runsCode: true };
}

function readPatchCall(text: string, cwd: string, files: ShellFiles): Analysis & { summary?: string } {
  const patched = readPatch(text)?.files ?? [];
  const paths = patched.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path]));
  if (paths.length === 0) return unreadable('The patch names no file after a line "*** Begin Patch".');
  if (paths.length > MAX_PATCHED_FILES) return unreadable(`The patch names more than ${MAX_PATCHED_FILES} files.`);
  if (!paths.every(mayBePath)) return unreadable("The patch names a path that no file can have.");
  const view = new FileView(files, new Budget());
  const real = (path: string, followLast: boolean): string => view.resolve(resolve(cwd, path), followLast);
  const writesOf = ({ path, action, movedTo, addedLines }: PatchedFile): Write[] => {
    const removal: Write = { path: real(path, false), action: "delete", recursive: false };
    if (action === "delete") return [removal];
    const literal = addedLines.join("\n");
    const written: Write = { path: real(movedTo ?? path, true), action: "write", recursive: false, literal };
    return movedTo ? [removal, written] : [written];
  };
  return { ...doing("write"), writes: patched.flatMap(writesOf), summary: paths.join(" ") };
}

function doing(effect: Analysis["effect"]): Analysis {
  return { effect, writes: [], reads: [], folders: [], commands: [], reasons: [] };
}

function unreadable(why: string): Analysis {
  return { ...doing("opaque"), reasons: [why], unparsed: why };
}
