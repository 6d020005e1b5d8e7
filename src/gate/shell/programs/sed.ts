import { alter, dependOnKind, kindOf, read, write } from "../effects.ts";
import { type Call, RUNS_CODE, type Table } from "../program.ts";
import { DONE, isKnown, type Outcome, SILENT, SOME_NUMBER } from "../unknown.ts";

/** A Perl substitution with no code in it: no `e` flag, and nothing interpolated but numbered groups. */
const PLAIN_SUBSTITUTION = /^s([/|#,!])(?:(?!\1)[^\\]|\\.)*\1(?:(?!\1)[^\\]|\\.)*\1[gimsx]*;?$/s;
/** Perl as grep: `print if /a/`, or a range such as `print if 3../b/`. */
const PLAIN_PRINT = /^print (?:if|unless) (?:\d+|\/(?:[^\\/]|\\.)*\/i?)(?: ?\.\. ?(?:\d+|\/(?:[^\\/]|\\.)*\/i?))?;?$/s;
const PERL_CODE = /[@$]\{(?!\d+\})|[@$][\w:$]*(\[|\{(?!\d+\})|->)|\((\?\??|\*)\{/;

/** Stream editors, whose script can write as well as their options. */
export const SED: Table = {
  "sed gsed": {
    values: "-e --expression -f --file -l --line-length",
    attached: "-i -I",
    opaque: "-f --file",
    follow: sed,
  },
  perl: { values: "-e -E", attached: "-i -M -m -I -F", ordered: true, queries: "-v -V", follow: perl },
};

function sed(call: Call): Outcome | undefined {
  const { args, options, shell, opaque } = call;
  // BSD's sed takes its suffix as the next word, and `-i ''` is never meant any other way.
  const operands = args.some((word, at) => word === "" && args[at - 1] === "-i")
    ? call.operands.filter(Boolean)
    : call.operands;
  const scripts = options.values("-e --expression");
  const files = scripts.length > 0 || options.has("-f --file") ? operands : operands.slice(1);
  if (files !== operands) scripts.push(operands[0] ?? "");
  const written = filesWrittenBy(scripts.join("\n").replaceAll(SOME_NUMBER, "1"));
  if (!written || (written.length > 0 && !scripts.every(isKnown)))
    opaque("has a script that runs code, or cannot be read");
  else for (const path of written) write(shell, path);
  return editFiles(call, files, "-i -I --in-place");
}

function perl(call: Call): Outcome | undefined {
  const { options, operands, opaque } = call;
  const scripts = options.values("-e -E");
  const isPlain = (script: string): boolean =>
    isKnown(script) &&
    script.length < 4096 &&
    (PLAIN_SUBSTITUTION.test(script) || PLAIN_PRINT.test(script)) &&
    !PERL_CODE.test(script);
  // Perl opens its operands in a way that runs a name such as `cmd|`.
  const hasPlainInput = options.hasOnly("-e -E -p -n -i -l -w -0 -7") && !operands.some((path) => /[|<>]/.test(path));
  if (scripts.length !== 1 || !scripts.every(isPlain) || !hasPlainInput) opaque(RUNS_CODE);
  return scripts.length > 0 && options.has("-p -n") ? editFiles(call, operands, "-i") : undefined;
}

function editFiles({ options, shell, opaque }: Call, files: string[], inPlace: string): Outcome | undefined {
  for (const path of files) read(shell, path);
  if (!options.has(inPlace)) return undefined;
  const followsLinks = options.has("--follow-symlinks");
  const suffix = options.last(inPlace);
  if (suffix && (/[*/]/.test(suffix) || followsLinks)) opaque("names its backups by a pattern");
  shell.walk.findings.raise("write");
  const allThere = files.every((path) => kindOf(shell, path) === "file");
  for (const path of files.filter((file) => kindOf(shell, file) !== "folder")) {
    dependOnKind(shell, path);
    if (!kindOf(shell, path) && !shell.walk.findings.hasBlindSpot) {
      // The attempt counts, but makes no file.
      alter(shell, path, { recursive: false, follows: followsLinks });
      if (suffix) alter(shell, path + suffix, { recursive: false, follows: false });
      continue;
    }
    write(shell, path, { replaces: !followsLinks });
    if (suffix) write(shell, path + suffix, { replaces: true });
  }
  return allThere ? DONE : SILENT;
}

/** The files of a sed script's `w` commands and flags. Undefined when it runs a command or is not understood. */
function filesWrittenBy(script: string): string[] | undefined {
  const written: string[] = [];
  let at = 0;

  function take(pattern: RegExp): string {
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0] ?? "";
    at += text.length;
    return text;
  }

  /** Moves past the closing delimiter. Inside a bracket expression of a pattern it closes nothing. */
  function skipTo(delimiter: string, isPattern: boolean): boolean {
    while (at < script.length && script[at] !== delimiter) {
      if (isPattern && script[at] === "[") {
        if (!take(/\[\^?\]?(?:\[:\w+:\]|\[(?![:.=])|[^[\]\n])*\]/y)) return false;
      } else at += script[at] === "\\" ? 2 : 1;
    }
    return at++ < script.length;
  }

  function skipAddress(): boolean {
    if (!take(/\/|\\./y)) take(/[\d$+~]*/y);
    else if (skipTo(script[at - 1] ?? "", true)) take(/[IM]*/y);
    else return false;
    return true;
  }

  if (!isKnown(script)) return undefined;
  for (take(/[\s;]*/y); at < script.length; take(/[\s;]*/y)) {
    if (!skipAddress() || (take(/[ \t]*,[ \t]*/y) && !skipAddress())) return undefined;
    take(/[ \t!]*/y);
    const command = script[at++] ?? "";
    if (command === "s" || command === "y") {
      const delimiter = script[at++] ?? "";
      if (!skipTo(delimiter, command === "s") || !skipTo(delimiter, false)) return undefined;
      // A `w` or `e` flag is left to be read as the command of that name.
      take(/[gpiImM\d]*/y);
    } else if (/[wW]/.test(command)) written.push(take(/[^\n]*/y).trimStart());
    else if (/[aic]/.test(command)) take(/(?:\\[\s\S]|[^\\\n])*/y);
    else if (/[#rR]/.test(command)) take(/[^\n]*/y);
    else if (/[:btT]/.test(command)) take(/[ \t]*[^\s;]*/y);
    else if (/[qQl]/.test(command)) take(/[ \t]*\d*/y);
    else if (!/[{}=dDgGhHnNpPxzF]/.test(command)) return undefined;
  }
  return written;
}
