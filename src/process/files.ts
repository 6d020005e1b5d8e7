import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { parentFolders } from "../documents/path-scope.ts";
import { hasErrorCode } from "../documents/refusal.ts";

/** Does not follow a final link. Undefined when nothing is there. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasErrorCode(error, "ENOTDIR", "ELOOP", "ENAMETOOLONG", "EACCES")) return undefined;
    throw error;
  }
}

/** Differs after any write, replacement or change of mode. */
export function signatureOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "absent";
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (hasErrorCode(error, "ENOENT", "ENOTDIR", "EISDIR")) return undefined;
    throw error;
  }
}

/** The real path of an absolute path whose last segments may not exist yet. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** Of a PATH or the like. A relative entry would lead into the working directory, as does the empty one of `/opt/lib:`. */
export function absoluteFoldersOn(searchPath: string | undefined): string[] {
  return searchPath?.split(":").filter(isAbsolute) ?? [];
}

/** Readers see the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o644): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, content, { mode });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function makeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Copies a file or a link to a free path. The copy has the current time, so build tools see it as new. */
export function copyEntry(source: string, destination: string): void {
  const stats = lstatSync(source);
  if (stats.isSymbolicLink()) {
    symlinkSync(readlinkSync(source, "buffer"), destination);
    return;
  }
  copyFileSync(source, destination, constants.COPYFILE_FICLONE);
  chmodSync(destination, stats.mode & 0o777);
  const now = new Date();
  utimesSync(destination, now, now);
}

/** Also removes folders without write permission, which overlays and Go's module cache leave. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    openUp(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Removes the folders above a deleted file that are now empty, as git does. */
export function pruneEmptyFolders(root: string, path: string): void {
  const folders = parentFolders(path).map((folder) => join(root, folder));
  // A link has taken a folder's place, and what lies behind it is not ours.
  if (folders.some((folder) => statOf(folder)?.isSymbolicLink())) return;
  try {
    for (const folder of folders.reverse()) rmdirSync(folder);
  } catch {
    // It still holds something, and so do all above it.
  }
}

function openUp(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) openUp(join(folder, entry.name));
  }
}
