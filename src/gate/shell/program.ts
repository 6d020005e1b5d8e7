import type { Grammar, Options } from "./options.ts";
import type { Shell } from "./shell.ts";
import type { Outcome } from "./unknown.ts";

/** Keys are names with blanks between them. */
export type Table = Record<string, Program>;

/** What one program or subcommand does with its arguments. An empty entry reads nothing and changes nothing. */
export interface Program extends Grammar {
  /** What its operands are. `search` is a pattern and then files to read; `convert` is an input and then an output. */
  operands?: "read" | "search" | "convert" | "command";
  /** How many operands come before those, as the duration does in `timeout 5 make`. */
  skip?: number;
  /** Options whose value is a file that it reads. */
  reads?: string;
  /** Options whose value is a file that it writes. */
  writes?: string;
  /** Options whose value is the folder that it works in. */
  folder?: string;
  /** Options with which it rewrites its operands, or true when it does so unasked. */
  edits?: string | true;
  /** Options with which it runs other code or writes where we cannot see, or true when it always may. */
  opaque?: string | true;
  /** What it does that cannot be taken back, to follow its name in a sentence. */
  irreversible?: string;
  /** Options without which it is not irreversible. */
  when?: string;
  /** Options that take away `edits` and `irreversible`, as `--dry-run` does. */
  unless?: string;
  /** Arguments that on their own only print something, besides `--help` and `--version`. */
  queries?: string;
  /** It runs the project's code before it reads its arguments, so not even `--version` or `--help` is a read. */
  loadsProject?: boolean;
  /** Given no files, `stdin` prints all that it is given, and `input` some of its lines. */
  prints?: "names" | "number" | "input" | "stdin";
  /** Options with which it prints names. */
  listsWith?: string;
  /** An unlisted subcommand is opaque. The key `""` is for none, and `*` for any other. */
  subcommands?: Table;
  /** Projects carry a script of this name, as they do `./gradlew`, so it is known under any folder. */
  inProject?: boolean;
  /** It only passes control on, so the list of commands shows what it runs instead. */
  wrapper?: boolean;
  /** For what the fields above cannot say. */
  follow?(call: Call): Outcome | undefined;
  /** `follow` reads `args` itself, and is safe with words that are only known at run time. */
  raw?: boolean;
}

export interface Call {
  /** With its subcommands: `git stash pop`. */
  name: string;
  args: string[];
  options: Options;
  operands: string[];
  shell: Shell;
  stdin: Outcome;
  opaque(why: string): undefined;
  irreversible(why: string): undefined;
  /** Follows a program that this one starts. */
  run(argv: string[], shell: Shell): Outcome;
  /** Follows shell text that this one evaluates. */
  script(text: string, shell: Shell): Outcome;
}

export const RUNS_CODE = "runs code, so its writes cannot be read off the command line";
export const REWRITES_HISTORY = "rewrites history or discards work";
export const PUBLISHES = "publishes, or changes what is published";
export const DEPLOYS = "changes a live system";
export const UNKNOWN_ARGUMENT = "has an argument that is only known at run time";

export const OPAQUE: Program = { opaque: true };
/** Runs the command in its operands, and may do more. */
export const RUNS: Program = { operands: "command", opaque: true };
export const LOADS_PROJECT: Program = { loadsProject: true };
export const PUBLISH: Program = { irreversible: PUBLISHES, unless: "--dry-run" };
