import { posix } from "node:path";
import { kindOf, locate } from "../effects.ts";
import { Options } from "../options.ts";
import type { Call, Table } from "../program.ts";
import { UNKNOWN_ARGUMENT } from "../program.ts";
import { anyOf, DONE, isKnown, type Outcome, SILENT, SOME_NAME, UNKNOWN, UNSEEN } from "../unknown.ts";

/** `pushd`'s stack, under a name that no script can assign. */
const STACK = "folder stack";

/** The commands that change the shell itself. */
export const BUILTINS: Table = {
  ": true": { raw: true, follow: () => DONE },
  "false exit": { raw: true, follow: () => SILENT },
  "test [": { raw: true, follow: test },
  "dirs times type help umask ulimit": {},
  "hash wait": { opaque: "-p" },
  jobs: { opaque: "-x" },
  "break continue return": { raw: true, follow: jump },
  cd: { raw: true, follow: cd },
  pushd: { follow: pushFolder },
  popd: { follow: popFolder },
  "export declare typeset local readonly": { raw: true, follow: declare },
  unset: { follow: unset },
  read: { values: "-a -d -i -n -N -p -t -u", follow: readLine },
  "mapfile readarray": { values: "-d -n -O -s -u -c -C", opaque: "-C", follow: readLine },
  set: { raw: true, follow: setOptions },
  shopt: { follow: setShellOption },
  shift: { follow: shift },
  eval: { raw: true, wrapper: true, follow: ({ args, shell, script }) => script(args.join(" "), shell) },
  trap: { follow: trap },
  "source .": { opaque: true, follow: forgetVariables },
};

function test({ shell, args }: Call): Outcome {
  shell.checkSubscripts(args);
  return SILENT;
}

function jump({ shell }: Call): Outcome {
  shell.walk.jumps.push(shell.fork());
  return SILENT;
}

function cd(call: Call): Outcome {
  const options = new Options(call.args, { ordered: true });
  const [folder = call.shell.get("HOME")[0], ...others] = options.operands;
  // Given several folders, bash refuses, and its older versions take the first.
  return changeFolder({ ...call, options }, others.length === 0 && options.hasOnly("-L -P") ? folder : UNKNOWN);
}

function changeFolder({ shell, options }: Call, folder = UNKNOWN): Outcome {
  const wanted = folder === "-" ? (shell.get("OLDPWD")[0] ?? UNKNOWN) : folder;
  const before = shell.cwd;
  const isTold = isKnown(wanted) && (wanted.startsWith("/") || isKnown(before));
  // `cd` takes `..` off the path as typed, without following links, unless there is no such folder.
  const typed = isTold ? posix.resolve(before, wanted) : SOME_NAME;
  const isLogical = !options.has("-P") && kindOf(shell, typed) === "folder";
  const after = isLogical ? typed : (locate(shell, wanted) ?? SOME_NAME);
  const { files, findings } = shell.walk;
  const real = locate(shell, after);
  const isInDoubt = real !== undefined && (files.wasInDoubt || files.isInDoubt(real));
  const exists = !isInDoubt && kindOf(shell, after) === "folder";
  if (!exists && isTold) shell.cwdIfCdFailed ??= findings.hasBlindSpot || isInDoubt ? SOME_NAME : before;
  shell.cwd = after;
  if (real !== undefined) findings.folders.push(real);
  shell.variables.delete("PWD");
  shell.variables.set("OLDPWD", [exists ? before : SOME_NAME]);
  return { text: folder === "-" ? `${after}\n` : "", typed: true, succeeds: exists || undefined };
}

function pushFolder(call: Call): Outcome {
  const { shell, args } = call;
  const [folder = UNKNOWN] = args.length === 1 && !/^[-+]/.test(args[0] ?? "") ? args : [];
  const stack = [shell.cwd, ...(shell.variables.get(STACK) ?? [])];
  const { succeeds } = changeFolder(call, folder);
  shell.variables.set(STACK, succeeds ? stack.slice(0, 32) : []);
  return { ...UNSEEN, succeeds };
}

function popFolder(call: Call): Outcome {
  const [folder, ...rest] = call.args.length === 0 ? (call.shell.variables.get(STACK) ?? []) : [];
  call.shell.variables.set(STACK, rest);
  return { ...UNSEEN, succeeds: changeFolder(call, folder).succeeds };
}

function declare({ name: builtin, args, shell, opaque }: Call): Outcome {
  const flags = args.filter((word) => /^[-+]/.test(word)).join("");
  if (/[^-aAgprx]/.test(flags)) opaque("sets an attribute that changes what a variable means");
  const isLocal = builtin === "local" || (/^(declare|typeset)$/.test(builtin) && !flags.includes("g"));
  for (const word of args.filter((word) => !/^[-+]/.test(word))) {
    const name = word.split("=", 1)[0] ?? "";
    if (isLocal && shell.hidden.size > 0 && !shell.hidden.has(name)) {
      shell.hidden.set(name, shell.get(name));
      shell.variables.set(name, []);
    }
    if (name !== word || !isKnown(name)) shell.assignText(name, word.slice(name.length + 1));
    if (builtin === "export" || flags.includes("x")) shell.exported.add(name);
  }
  return args.length === 0 || flags.includes("p") ? UNSEEN : DONE;
}

function unset({ operands, options, shell }: Call): Outcome {
  for (const name of operands) {
    if (options.has("-f")) shell.functions.delete(name);
    else {
      shell.assign(name, []);
      shell.exported.delete(name);
      const bodies = shell.functions.get(name);
      if (bodies) shell.functions.set(name, [...new Set([...bodies, null])]);
    }
  }
  return DONE;
}

function readLine({ name, operands, options, shell, stdin }: Call): Outcome {
  const names = [...options.values("-a"), ...operands];
  const value = names.length <= 1 && stdin.text !== "" ? anyOf([stdin.text.trimEnd()]) : UNKNOWN;
  for (const variable of names.length > 0 ? names : [name === "read" ? "REPLY" : "MAPFILE"]) {
    if (name !== "read" || options.has("-a")) shell.walk.arrays.add(variable);
    shell.assignText(variable, value);
  }
  return SILENT;
}

function setOptions({ args, shell, opaque }: Call): Outcome {
  for (const [at, word] of args.entries()) {
    if (word === "--" || (!/^[-+]/.test(word) && !/^[-+]\w*o$/.test(args[at - 1] ?? ""))) {
      if (word.startsWith(UNKNOWN)) opaque(UNKNOWN_ARGUMENT);
      shell.assign("@", args.slice(word === "--" ? at + 1 : at));
      break;
    }
    if (/^[-+]\w*f|^noglob$/.test(word)) shell.plainGlobs = false;
    if (!/^([-+][efuvxoCE]+|errexit|errtrace|nounset|pipefail|xtrace|verbose|noclobber|noglob)$/.test(word)) {
      opaque("changes how the shell reads what follows");
    }
  }
  return args.length === 0 ? UNSEEN : DONE;
}

function setShellOption({ operands, options, shell, opaque }: Call): Outcome {
  if (!options.has("-s -u")) return UNSEEN;
  if (!operands.every((name) => /glob/.test(name))) opaque("changes how the shell reads what follows");
  shell.plainGlobs = false;
  return DONE;
}

function shift({ operands: [count = "1"], shell }: Call): Outcome {
  const values = shell.get("@");
  const isTold = /^\d+$/.test(count) && values.every(isKnown);
  if (!isTold) shell.assign("@", [anyOf(values)]);
  else if (Number(count) <= values.length) shell.assign("@", values.slice(Number(count)));
  return SILENT;
}

/** The handler runs later, in a folder and with variables that may have changed by then. */
function trap(call: Call): Outcome {
  const [handler = "", ...signals] = call.operands;
  if (signals.length === 0 || handler === "-") return UNSEEN;
  if (signals.some((signal) => !/^(0|EXIT|(SIG)?(INT|TERM|HUP))$/.test(signal))) call.opaque("runs between commands");
  const later = call.shell.fork();
  forgetVariables({ ...call, shell: later });
  later.cwd = SOME_NAME;
  call.script(handler, later);
  return DONE;
}

function forgetVariables({ shell }: Call): undefined {
  for (const name of shell.variables.keys()) shell.variables.set(name, [UNKNOWN]);
}
