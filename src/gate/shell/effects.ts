import { posix } from "node:path";
import type { Kind } from "./file-view.ts";
import { MAX_COPIED_ENTRIES, MAX_PATH_LENGTH } from "./limits.ts";
import type { Shell } from "./shell.ts";
import { isKnown } from "./unknown.ts";

/** Where bash puts a process substitution. */
export const PIPE_PATH = "/dev/fd/63";
const STREAMS = new Set(["null", "zero", "stdout", "stderr", "tty", "fd/1", "fd/2"].map((name) => `/dev/${name}`));
const DEPENDS_ON_BRANCH = "is changed by a command that may not run, so its writes are only known at run time";

/** The real path behind a word, or undefined when that is only known at run time. */
export function locate(shell: Shell, path: string, followLast = true): string | undefined {
  const absolute = path.startsWith("/") ? path : `${shell.cwd}/${path}`;
  if (!isKnown(absolute) || absolute.length > MAX_PATH_LENGTH) return undefined;
  return shell.walk.files.resolve(absolute, followLast);
}

export function kindOf(shell: Shell, path: string, followLast = true): Kind {
  const real = locate(shell, path, followLast);
  return real === undefined ? undefined : shell.walk.files.kind(real);
}

/** For a command that acts differently on a folder than on a file. */
export function dependOnKind(shell: Shell, path: string): void {
  const { files, findings } = shell.walk;
  const real = locate(shell, path);
  if (real !== undefined && (files.wasInDoubt || files.isInDoubt(real))) findings.opaque(path, DEPENDS_ON_BRANCH);
}

/** The closest folder, from the working directory up, that holds `path`. */
export function findUp(shell: Shell, path: string): string | undefined {
  for (let folder = locate(shell, "."); folder !== undefined; folder = posix.dirname(folder)) {
    if (kindOf(shell, `${folder}/${path}`)) return folder;
    if (folder === "/") break;
  }
  return undefined;
}

export function read(shell: Shell, path: string): void {
  const real = path === "" || path === "-" ? undefined : locate(shell, path);
  if (real !== undefined && !real.startsWith("/dev/")) shell.walk.findings.reads.add(real);
}

/** Opens the path for writing, through a final link unless the program replaces the link itself. */
export function write(shell: Shell, path: string, how: { literal?: string; replaces?: boolean } = {}): void {
  const { files, findings } = shell.walk;
  const opened = how.replaces ? undefined : locate(shell, path);
  if (opened !== undefined && (STREAMS.has(opened) || opened === PIPE_PATH)) return;
  const real = target(shell, path, !how.replaces);
  if (real === undefined) return;
  if (files.kind(real) === "folder" || path.endsWith("/")) findings.doomed++;
  if (files.kind(real) === "folder") return;
  findings.write({ path: real, action: "write", recursive: false, ...(how.literal && { literal: how.literal }) });
  files.set(real, "file");
}

/** Changes the mode, owner or times of what is there. */
export function alter(shell: Shell, path: string, how: { recursive: boolean; follows: boolean }): void {
  const real = target(shell, path, how.follows);
  if (real === undefined) return;
  const isFolder = shell.walk.files.kind(real) === "folder";
  const recursive = isFolder && how.recursive;
  shell.walk.findings.write({ path: real, action: isFolder && !recursive ? "folder" : "write", recursive });
}

/** With `fails`, the attempt counts but later commands still find the path. */
export function remove(shell: Shell, path: string, folders: "never" | "empty" | "always", fails = false): void {
  const { files, findings } = shell.walk;
  const real = target(shell, path, false);
  const kind = real && files.kind(real);
  if (!real || !kind) return;
  if (kind === "folder" && (folders === "never" || (folders === "empty" && files.list(real)?.length))) return;
  findings.write({ path: real, action: "delete", recursive: kind === "folder" });
  if (!fails) files.set(real, undefined);
}

export function makeFolder(shell: Shell, path: string, withParents: boolean): void {
  const { files, findings } = shell.walk;
  const { doomed } = findings;
  if (target(shell, path, false) === undefined) return;
  if (withParents) findings.doomed = doomed;
  const names = path.split("/");
  for (let count = withParents ? 1 : names.length; count <= names.length; count++) {
    const real = locate(shell, names.slice(0, count).join("/") || "/", false);
    if (real === undefined) continue;
    if (files.kind(real)) {
      if (kindOf(shell, real) !== "folder") findings.doomed++;
      continue;
    }
    findings.write({ path: real, action: "folder", recursive: false });
    files.set(real, "folder");
  }
}

/** For a program that puts files of its own choosing into a folder: at least the place can be judged. */
export function fill(shell: Shell, folder: string): void {
  if (kindOf(shell, folder) === "folder") alter(shell, folder, { recursive: false, follows: true });
  else makeFolder(shell, folder, true);
}

export function makeLink(shell: Shell, path: string, linkTarget: string): void {
  const real = target(shell, path, false);
  if (real === undefined) return;
  if (shell.walk.files.kind(real) === "folder") shell.walk.findings.doomed++;
  if (!isKnown(linkTarget)) shell.walk.findings.opaque(path, "links to a path that is only known at run time");
  shell.walk.findings.write({ path: real, action: "write", recursive: false });
  shell.walk.files.set(real, "link", isKnown(linkTarget) ? linkTarget : undefined);
}

export interface Copying {
  /** A link among the sources is copied as a link. */
  keepsLinks: boolean;
  /** A link at the destination is replaced, not written through. */
  replaces: boolean;
}

/** A small folder is followed file by file, since only those files change. A large one is one recursive write. */
export function copy(shell: Shell, source: string, destination: string, how: Copying): void {
  const { files, findings } = shell.walk;
  dependOnKind(shell, source);
  const from = locate(shell, source, !how.keepsLinks);
  if (from === undefined) findings.opaque(source, "is a source that is only known at run time");
  if (from === locate(shell, destination) || locate(shell, destination)?.startsWith(`${from}/`)) findings.doomed++;
  if (from !== undefined && !files.kind(from) && !findings.hasBlindSpot) {
    // The attempt counts, but a missing source leaves nothing behind for later commands to find.
    const real = target(shell, destination, !how.replaces);
    if (real !== undefined) findings.write({ path: real, action: "write", recursive: false });
    return;
  }
  const entries = from === undefined ? [""] : entriesBeneath(shell, from);
  if (!entries) {
    const real = target(shell, destination, true);
    if (real === undefined) return;
    findings.write({ path: real, action: "write", recursive: true });
    if (!files.kind(real)) files.set(real, "folder");
    return;
  }
  const plan = entries.map((suffix) => ({
    path: destination + suffix,
    isFolder: from !== undefined && files.kind(from + suffix) === "folder",
    link: from !== undefined && how.keepsLinks ? files.linkTarget(from + suffix) : undefined,
  }));
  for (const { path, isFolder, link } of plan) {
    if (isFolder) makeFolder(shell, path, false);
    else if (link !== undefined) makeLink(shell, path, link);
    else write(shell, path, { replaces: how.replaces });
  }
}

/** The path itself and all beneath it, as suffixes of the path. Undefined when they are too many. */
function entriesBeneath({ walk: { files } }: Shell, path: string): string[] | undefined {
  const suffixes = [""];
  for (const suffix of suffixes) {
    const names = files.kind(path + suffix) === "folder" ? files.list(path + suffix) : [];
    if (!names || suffixes.length + names.length > MAX_COPIED_ENTRIES) return undefined;
    suffixes.push(...names.map((name) => `${suffix}/${name}`));
  }
  return suffixes;
}

/** A command that sets out to change something is no read, even when it would find nothing to change. */
function target(shell: Shell, path: string, followLast: boolean): string | undefined {
  const { findings } = shell.walk;
  findings.raise("write");
  if (path === "" || kindOf(shell, posix.dirname(path)) !== "folder") findings.doomed++;
  if (path === "") return undefined;
  const real = locate(shell, path, followLast);
  if (real !== undefined && shell.walk.files.wasInDoubt) findings.opaque(path, DEPENDS_ON_BRANCH);
  if (real === undefined) findings.opaque(path, "is written, and where that leads is only known at run time");
  else if (/^\/(proc|dev(?!\/shm\/))\//.test(real)) findings.opaque(path, "is a device or a process's file");
  else return real;
  return undefined;
}
