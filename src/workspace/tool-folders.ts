// Where tools write below the home folder, and what a private folder in the same role borrows from the user's.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { childPath, isInside, parentFolders } from "../documents/path-scope.ts";
import { readIfPresent, realPathOf } from "../process/files.ts";
import { IS_MAC } from "../process/platform.ts";
import { lockedCrates, lockedGitCrates, lockedModules, lockedTarballs } from "./lockfiles.ts";
import { namesIn } from "./upper-layer.ts";

/** Paths are relative to `users`, and those that are missing there are passed over. */
export interface Borrowing {
  /** What points the tool at the folder. */
  variable: string;
  users: string;
  linked?(): string[];
  /** For what the tool changes in place. */
  copied?(): string[];
}

const CACHES = IS_MAC ? "Library/Caches" : ".cache";
/** These fail or complain on a cache that they can only read. */
const UNSHARED_CACHES = ["go-build", "pip", "uv", "pnpm", "yarn", "Yarn"];

/** What tools write to with the network off too. */
export function writtenFolders(lockfiles: string[]): Borrowing[] {
  const { env } = process;
  const npm = folderAt("npm_config_cache", ".npm");
  const pnpm = folderAt("PNPM_HOME", IS_MAC ? "Library/pnpm" : join(env.XDG_DATA_HOME || ".local/share", "pnpm"));
  const gradle = folderAt("GRADLE_USER_HOME", ".gradle");
  const unshared = [".cache", CACHES].flatMap((folder) => UNSHARED_CACHES.map((name) => join(folder, name)));
  return [
    allBut({ variable: "HOME", users: homedir() }, [...unshared, ".local/state/pnpm"], [".config", ".local/share"]),
    ...(env.XDG_CACHE_HOME ? [allBut(folderAt("XDG_CACHE_HOME", ".cache"), UNSHARED_CACHES)] : []),
    // The user may have moved these out of the home folder.
    ...["GOCACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR"].map((variable) => folderAt(variable, CACHES)),
    { ...npm, linked: () => lockedTarballs(lockfiles) },
    allBut(pnpm, ["store"]),
    { ...gradle, linked: () => gradleInstallations(gradle.users) },
  ];
}

/** What tools only read until they download something. */
export function downloadCaches(lockfiles: string[], root: string): Borrowing[] {
  const cargo = folderAt("CARGO_HOME", ".cargo");
  // Cargo also reads the settings in each `.cargo` above the project, and would join their lists with themselves.
  const isAbove = basename(cargo.users) === ".cargo" && isInside(realPathOf(dirname(cargo.users)), root);
  const cargoSettings = isAbove ? [] : ["config", "config.toml"];
  const goPath = goSetting("GOPATH")?.split(":")[0] || join(homedir(), "go");
  return [
    {
      ...cargo,
      linked: () => ["bin", ...cargoSettings, ...lockedCrates(lockfiles, cargo.users).archives],
      copied: () => [...lockedCrates(lockfiles, cargo.users).index, ...lockedGitCrates(lockfiles, cargo.users)],
    },
    // Wherever the modules are, Go keeps what it knows of the checksum database in GOPATH.
    allBut({ variable: "GOPATH", users: goPath }, ["pkg"], ["bin"]),
    {
      variable: "GOMODCACHE",
      users: goSetting("GOMODCACHE") || join(goPath, "pkg/mod"),
      linked: () => lockedModules(lockfiles),
    },
    folderAt("YARN_GLOBAL_FOLDER", ".yarn/berry"),
    folderAt("BUN_INSTALL_CACHE_DIR", ".bun/install/cache"),
  ];
}

/** Gradle has a lower layer of its own. */
export function readOnlyGradleCache(): Record<string, string> {
  const caches = join(folderAt("GRADLE_USER_HOME", ".gradle").users, "caches");
  const isWanted = !process.env.GRADLE_RO_DEP_CACHE && existsSync(join(caches, "modules-2"));
  return isWanted ? { GRADLE_RO_DEP_CACHE: caches } : {};
}

function folderAt(variable: string, usual: string): Borrowing {
  return { variable, users: resolve(homedir(), process.env[variable] || usual) };
}

/** Links to everything but these paths. The folders on the way to them, and the `open` ones, take new entries. */
function allBut(folder: Borrowing, omitted: string[], open: string[] = []): Borrowing {
  const opened = new Set(["", ...open, ...omitted.flatMap(parentFolders)]);
  const linked = (): string[] =>
    [...opened]
      .flatMap((parent) => pathsIn(folder.users, parent))
      .filter((path) => !opened.has(path) && !omitted.includes(path));
  return { ...folder, linked };
}

/** Settings, JDKs and the wrapper's distributions, without the locks beside them. */
function gradleInstallations(home: string): string[] {
  const below = (paths: string[]): string[] => paths.flatMap((path) => pathsIn(home, path));
  const settings = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
  const installed = below(["jdks", ...below(below(["wrapper/dists"]))]);
  return [...settings, ...installed.filter((path) => !/\.(lck|lock|part)$/.test(path))];
}

function pathsIn(top: string, folder: string): string[] {
  return namesIn(join(top, folder)).map((name) => childPath(folder, name));
}

/** From the environment, or else from the file that `go env -w` writes. */
function goSetting(name: string): string | undefined {
  const { env } = process;
  const settings = IS_MAC ? "Library/Application Support" : env.XDG_CONFIG_HOME || ".config";
  const text = readIfPresent(env.GOENV || resolve(homedir(), settings, "go/env"));
  return env[name] || text?.match(new RegExp(`^${name}=(.*)$`, "m"))?.[1];
}
