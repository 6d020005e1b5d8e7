import { readdirSync, statfsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isInside } from "../documents/path-scope.ts";
import { makeFolder, realPathOf, statOf } from "../process/files.ts";
import { mountBeneath, mountPoints } from "../process/linux.ts";
import { outermost } from "./secrets.ts";

/** Where package managers put what they fetch. */
const DOWNLOAD_FOLDERS = [
  ".cache",
  ".cargo",
  "go",
  ".npm",
  ".bun",
  ".yarn",
  ".m2",
  ".gradle",
  ".nuget",
  ".gem",
  ".local/share",
];
const OVERLAYFS_MAGIC = 0x794c7630;

/** Where tools keep their caches. Writes there succeed and are thrown away. */
export function disposableHomeFolders(): string[] {
  const home = realPathOf(homedir());
  const mounts = mountPoints();
  const isOurs = (folder: string): boolean => statOf(folder)?.uid === process.getuid?.();
  const canOverlay = (folder: string): boolean => isOurs(folder) && !mountBeneath(folder, mounts);
  if (home === "/" || isInside(home, "/tmp") || !isOurs(home)) return [];
  const elsewhere = linkedCaches(home).filter(
    (cache) => !isInside(home, cache) && ![home, "/tmp"].some((each) => isInside(cache, each)) && canOverlay(cache),
  );
  if (canOverlay(home)) return [home, ...elsewhere];
  return readdirSync(home, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && (entry.name.startsWith(".") || entry.name === "go"))
    .map((entry) => join(home, entry.name))
    .filter(canOverlay)
    .concat(elsewhere);
}

/** Those of the download folders that lie in a disposable folder. */
export function downloadFolders(disposable: string[]): string[] {
  return DOWNLOAD_FOLDERS.map((name) => realPathOf(join(homedir(), name))).filter((cache) =>
    disposable.some((each) => isInside(each, cache)),
  );
}

/**
 * Mounts that keep downloads in the workspace's folder, so that what `setup` fetched is there for acceptance.
 * The home folder as a whole cannot be kept so: an overlay's upper layer may not lie inside its lower one.
 */
export function lastingDownloadMounts(disposable: string[], folder: string): string[] {
  if (statfsSync(folder).type === OVERLAYFS_MAGIC) return [];
  return downloadFolders(disposable).flatMap((cache, index) => {
    if (isInside(cache, folder)) return [];
    const own = (part: string): string => makeFolder(join(folder, `downloads-${index}`, part));
    return statOf(cache)
      ? ["--overlay-src", cache, "--overlay", own("upper"), own("work"), cache]
      : ["--bind", own("upper"), cache];
  });
}

/** Where links lead that move a cache to a larger disk. */
function linkedCaches(home: string): string[] {
  const links = [...DOWNLOAD_FOLDERS, ".local"].map((name) => join(home, name));
  return outermost(links.filter((link) => statOf(link)?.isSymbolicLink())).filter((to) => statOf(to)?.isDirectory());
}
