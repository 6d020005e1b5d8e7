import { posix } from "node:path";
import { kindOf, locate, read, write } from "./effects.ts";
import { isListed, Options } from "./options.ts";
import { parseScript } from "./parse.ts";
import { type Call, OPAQUE, type Program, RUNS_CODE, type Table, UNKNOWN_ARGUMENT } from "./program.ts";
import { PROGRAMS } from "./programs/table.ts";
import type { Shell } from "./shell.ts";
import { isKnown, type Outcome, SOME_NAME, SOME_NAMES, SOME_NUMBER, UNSEEN } from "./unknown.ts";

const TRUSTED_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$|(^|\/)node_modules\/\.bin$/;
const indexes = new Map<Table, Map<string, Program>>();

/** Looks a program up in the table and notes what it does with these arguments. */
export function invoke(argv: string[], shell: Shell, stdin: Outcome): Outcome {
  return shell.walk.findings.during(argv, () => follow(argv, shell, stdin));
}

function follow(argv: string[], shell: Shell, stdin: Outcome): Outcome {
  const [path, ...args] = argv;
  if (path === undefined) return UNSEEN;
  const { budget, findings } = shell.walk;
  budget.spend(args.length / 16);
  for (const text of [...argv, stdin.text]) budget.spendOn(text);
  const folder = path.includes("/") ? posix.dirname(path) : undefined;
  const name = posix.basename(path).replace(/^(python|pip)[\d.]+$/, "$1");
  // A project's `.venv/bin/black` is most likely black, but its `./install` is not that of coreutils.
  const named = lookUp(PROGRAMS, name);
  const program = folder === undefined || named?.inProject || /(^|\/)[.s]?bin$/.test(folder) ? named : undefined;
  const commandsBefore = findings.commandCount;
  if (!program?.wrapper) findings.command(argv);
  if (!program || program.loadsProject || (folder !== undefined && !TRUSTED_FOLDER.test(folder))) {
    findings.opaque(path, isKnown(path) ? RUNS_CODE : "is a program that is only known at run time");
  }
  const isQuery = args.length === 1 && args[0] === "--version";
  const where = folder === undefined ? shell : shell.fork();
  const outcome = !program || isQuery ? UNSEEN : budget.nested(() => apply(program, name, args, where, stdin));
  if (program?.wrapper && findings.commandCount === commandsBefore) findings.command(argv);
  return outcome;
}

function lookUp(table: Table, name: string): Program | undefined {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [names, program] of Object.entries(table)) for (const one of names.split(" ")) index.set(one, program);
    indexes.set(table, index);
  }
  return index.get(name);
}

function apply(program: Program, name: string, args: string[], caller: Shell, stdin: Outcome): Outcome {
  const [only] = args.length === 1 ? args : [];
  const asksForHelp = only === "--help" || (only === "-h" && program.irreversible);
  if (asksForHelp || (only !== undefined && isListed(only, program.queries))) return UNSEEN;
  const options = new Options(program.raw ? [] : args, {
    attached: program.attached,
    wholeWords: program.wholeWords,
    values: [program.values, program.reads, program.writes, program.folder].join(" "),
    ordered: program.ordered || program.operands === "command" || program.subcommands !== undefined,
  });
  const shell = inFolders(caller, options.values(program.folder));
  const operands = options.operands.slice(program.skip ?? 0);
  const call = callOf({ name, args, options, operands, shell, stdin });

  noteOptions(program, call);
  const outcome = noteOperands(program, call);
  return program.follow?.(call) ?? outcome;
}

function noteOptions(program: Program, { name, options, shell, opaque, irreversible }: Call): void {
  const { writes, edits, when } = program;
  if (options.uncertain && (writes || edits || program.follow || when || program.opaque)) {
    opaque(UNKNOWN_ARGUMENT);
  }
  if (program.opaque === true) opaque(RUNS_CODE);
  else if (options.has(program.opaque))
    shell.walk.findings.opaque(`${name} ${options.find(program.opaque)}`, RUNS_CODE);
  if (program.irreversible) {
    if (!options.enables(program.unless) && (!when || options.has(when))) irreversible(program.irreversible);
    else opaque(RUNS_CODE);
  }
  for (const path of options.values(program.reads)) read(shell, path);
  for (const path of options.values(writes)) if (path !== "-") write(shell, path);
}

function noteOperands(program: Program, call: Call): Outcome {
  const { name, options, operands, shell, stdin } = call;
  if (program.subcommands) {
    const [word = "", ...rest] = operands[0]?.startsWith("+") ? operands.slice(1) : operands;
    const listed = lookUp(program.subcommands, word);
    const other = word === "" || !isKnown(word) ? undefined : lookUp(program.subcommands, "*");
    // A word such as `app.dll` is no subcommand, and the `--help` after it is not this program's.
    if (!listed && !other && !/^[a-z][a-z-]*$/.test(word)) return call.opaque(RUNS_CODE) ?? UNSEEN;
    // Any word after a client such as `gh pr` is a subcommand, whereas the one after `yarn` may be a script.
    if (other && !listed && !other.irreversible) return apply(other, name, [word, ...rest], shell, stdin);
    return apply(listed ?? other ?? OPAQUE, `${name} ${word}`.trim(), rest, shell, stdin);
  }
  if (program.operands === "command") return call.run(operands, shell.fork());

  let files = program.operands ? operands : [];
  if (program.operands === "search" && !options.has("-e --regexp -f --file --files")) files = operands.slice(1);
  if (program.operands === "convert") {
    files = operands.slice(0, 1);
    // One unknown word may turn out to be both the input and the output.
    for (const [at, path] of operands.entries()) if ((at > 0 && path !== "-") || !isKnown(path)) write(shell, path);
  }
  for (const path of files) read(shell, path);
  if ((program.edits === true || options.has(program.edits)) && !options.enables(program.unless)) edit(call);

  if (program.prints === "stdin" && call.args.every((word) => word === "-")) return { ...stdin, succeeds: true };
  const passesOn = program.prints === "input" && files.length === 0 && stdin.text === SOME_NAME;
  if (passesOn || program.prints === "names" || options.has(program.listsWith)) return SOME_NAMES;
  return program.prints === "number" && files.length === 0 ? { text: SOME_NUMBER, typed: false } : UNSEEN;
}

/** A formatter given a folder or a pattern changes only the files that need it, which only running it can tell. */
function edit({ operands, shell, opaque }: Call): void {
  const files = operands.filter((path) => kindOf(shell, path) === "file");
  for (const path of files) write(shell, path);
  if (files.length === 0 || files.length < operands.length) opaque("picks the files that it changes as it runs");
}

function inFolders(caller: Shell, folders: string[]): Shell {
  if (folders.length === 0) return caller;
  const shell = caller.fork();
  for (const folder of folders) shell.cwd = locate(shell, folder) ?? SOME_NAME;
  if (isKnown(shell.cwd)) shell.walk.findings.folders.push(shell.cwd);
  return shell;
}

function callOf(given: Pick<Call, "name" | "args" | "options" | "operands" | "shell" | "stdin">): Call {
  const { name, shell, stdin } = given;
  const { findings, budget, interpret } = shell.walk;
  return {
    ...given,
    opaque: (why) => void findings.opaque(name, why),
    irreversible: (why) => void findings.irreversible(name, why),
    run: (argv, where) => invoke(argv, where, stdin),
    script(text, where) {
      if (isKnown(text)) return interpret(parseScript(budget.spendOn(text)), where, stdin);
      findings.opaque(name, "runs shell text that is only known at run time");
      return UNSEEN;
    },
  };
}
