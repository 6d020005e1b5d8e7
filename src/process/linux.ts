// With inotify.ts, every call that only Linux has. portable.ts is the process table for other systems.

import { dlopen } from "bun:ffi";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { isInside } from "../documents/path-scope.ts";
import { readIfPresent } from "./files.ts";
import type { ProcessInfo, ProcessTable } from "./table.ts";

const SYSCALLS = { pidfdSendSignal: 424, pidfdOpen: 434, mknodat: process.arch === "arm64" ? 33 : 259 };
const PR_SET_CHILD_SUBREAPER = 36;
const AT_FDCWD = -100;
const S_IFCHR = 0o020000;
const WNOHANG = 1;
const PF_EXITING = 4;
const SIGNAL_NUMBERS = { SIGTERM: 15, SIGKILL: 9 };

const NAMESPACE_SETTINGS = [
  "self/mountinfo",
  "self/uid_map",
  "self/attr/current",
  "sys/kernel/random/boot_id",
  "sys/kernel/unprivileged_userns_clone",
  "sys/kernel/apparmor_restrict_unprivileged_userns",
  "sys/user/max_user_namespaces",
  "sys/user/max_net_namespaces",
];

const SYMBOLS = {
  syscall: { args: ["i64", "i64", "ptr", "i64", "i64"], returns: "i32" },
  prctl: { args: ["i32", "u64"], returns: "i32" },
  waitpid: { args: ["i32", "ptr", "i32"], returns: "i32" },
  inotify_init1: { args: ["i32"], returns: "i32" },
  inotify_add_watch: { args: ["i32", "ptr", "u32"], returns: "i32" },
  lgetxattr: { args: ["ptr", "ptr", "ptr", "u64"], returns: "i32" },
} as const;
let library: ReturnType<typeof dlopen<typeof SYMBOLS>> | undefined;

/** Opened on first use, because other systems import this file too. */
export function libc(): NonNullable<typeof library>["symbols"] {
  library ??= dlopen("libc.so.6", SYMBOLS);
  return library.symbols;
}

export const linuxTable: ProcessTable = {
  list() {
    // Most processes on a small machine are the kernel's own, which are never anybody's descendants.
    const kernel = new Set(kernelThreads());
    return readdirSync("/proc").flatMap((name) =>
      /^\d/.test(name) && !kernel.has(name) ? (find(Number(name)) ?? []) : [],
    );
  },
  find,
  environmentHolds(pid, text) {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(text);
    } catch {
      return false;
    }
  },
  signal(target, signal) {
    // The descriptor pins the process, so the pid cannot pass to another between the check and the signal.
    const pinned = libc().syscall(SYSCALLS.pidfdOpen, target.pid, null, 0, 0);
    if (find(target.pid)?.started === target.started) {
      if (pinned >= 0) libc().syscall(SYSCALLS.pidfdSendSignal, pinned, SIGNAL_NUMBERS[signal] as never, 0, 0);
      else process.kill(target.pid, signal);
    }
    if (pinned >= 0) closeSync(pinned);
  },
  adoptOrphans(ownChild) {
    libc().prctl(PR_SET_CHILD_SUBREAPER, 1);
    process.on("SIGCHLD", () => {
      for (const { pid, parent, ended } of linuxTable.list()) {
        if (ended && parent === process.pid && pid !== ownChild()) libc().waitpid(pid, null, WNOHANG);
      }
    });
  },
};

/** Marks a path as deleted in an overlay's upper layer. */
export function makeWhiteout(path: string): void {
  if (libc().syscall(SYSCALLS.mknodat, AT_FDCWD, cString(path), S_IFCHR, 0) !== 0) {
    throw new Error(`mknod could not create the whiteout ${path}`);
  }
}

/** Whether a folder of an upper layer hides the folder beneath it. */
export function isOpaqueFolder(path: string): boolean {
  const value = Buffer.alloc(1);
  return libc().lgetxattr(cString(path), cString("user.overlay.opaque"), value, 1) === 1 && value.toString() === "y";
}

export function mountPoints(): string[] {
  const unescapeOctal = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n");
  return lines.map((line) => unescapeOctal(line.split(" ")[4] ?? ""));
}

/** The kernel refuses an overlay on a folder with a mount beneath it. */
export function mountBeneath(folder: string, mounts = mountPoints()): string | undefined {
  return mounts.find((mount) => mount !== folder && isInside(folder, mount));
}

/** What is known to decide whether this process may make namespaces and mounts. Elsewhere it is all blank. */
export function namespaceConditions(): string[] {
  const read = (name: string): string => {
    try {
      return readFileSync(`/proc/${name}`, "latin1");
    } catch {
      // Each kernel has only some of these.
      return "";
    }
  };
  return [
    ...NAMESPACE_SETTINGS.map(read),
    ...(read("self/status").match(/^(Uid|CapEff|NoNewPrivs|Seccomp).*/gm) ?? []),
  ];
}

const statBuffer = Buffer.alloc(1024);

/** The children of kthreadd. In a container, pid 2 is an ordinary process, and has a parent. */
function kernelThreads(): string[] {
  const isKernel = find(2)?.parent === 0 && readIfPresent("/proc/2/comm") === "kthreadd\n";
  return (isKernel && readIfPresent("/proc/2/task/2/children")?.split(" ")) || [];
}

function find(pid: number): ProcessInfo | undefined {
  let stat: string;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`/proc/${pid}/stat`, "r");
    stat = statBuffer.toString("latin1", 0, readSync(descriptor, statBuffer));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  // The program's name comes first, in parentheses, and may hold anything. proc(5) numbers the next field 3.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
  const field = (number: number): number => Number(fields[number - 3]);
  const isExiting = (field(9) & PF_EXITING) !== 0 || fields[0] === "Z";
  return { pid, parent: field(4), session: field(6), started: field(22), ended: isExiting && field(20) <= 1 };
}

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}
