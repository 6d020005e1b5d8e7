// Where the packages that a project has locked lie in each tool's cache. Borrowing only those keeps the cost in step
// with the project instead of the cache. An agent may have written a lockfile, so no pattern here admits a `..`.

import { basename, join } from "node:path";
import { readIfPresent, statOf } from "../process/files.ts";
import { namesIn } from "./upper-layer.ts";

export const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Cargo.lock"];

const INTEGRITY = /"integrity": ?"(sha\d+)-([\w+/]{27,86})/g;
const MODULE = /^((?:\w[\w.~-]*\/)*\w[\w.~-]*) (v[\w.+-]+)(?:\/go\.mod)? h1:/gm;
const CRATE = /^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"\r?\nsource = "(?:registry|sparse)\+/gm;
const GIT_CRATE = /^source = "git\+[^"?#]*\/([\w.-]+?)(?:\.git)?\/?[?#]/gm;

/** npm keeps a tarball under its hash. */
export function lockedTarballs(lockfiles: string[]): string[] {
  return matches(lockfiles, /\.json$/, INTEGRITY).map(([algorithm = "", digest = ""]) => {
    const hex = Buffer.from(digest, "base64").toString("hex");
    return join("_cacache/content-v2", algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
  });
}

/** Go unpacks a module from these without a network. It spells a capital as `!` and the small letter. */
export function lockedModules(lockfiles: string[]): string[] {
  return matches(lockfiles, /\.sum$/, MODULE).flatMap(([module, version]) => {
    const stem = `cache/download/${module}/@v/${version}`.replace(/[A-Z]/g, (capital) => `!${capital.toLowerCase()}`);
    return ["info", "mod", "zip", "ziphash"].map((extension) => `${stem}.${extension}`);
  });
}

/** A registry's folder is named by a hash that changes with cargo's version, so each crate is looked for in all. */
export function lockedCrates(lockfiles: string[], cargoHome: string): { archives: string[]; index: string[] } {
  const crates = matches(lockfiles, /\.lock$/, CRATE);
  const registries = crates.length > 0 ? namesIn(join(cargoHome, "registry/index")) : [];
  const inEach = (part: string, paths: string[]): string[] =>
    registries.flatMap((registry) => paths.map((path) => join("registry", part, registry, path)));
  const archives = crates.map(([name, version]) => `${name}-${version}.crate`);
  const entries = crates.map(([name = ""]) => join(".cache", indexPath(name.toLowerCase())));
  return { archives: inEach("cache", archives), index: inEach("index", ["config.json", ...entries]) };
}

/** The clone and the checkouts of a git dependency are named after the repository, with a hash behind. */
export function lockedGitCrates(lockfiles: string[], cargoHome: string): string[] {
  const names = new Set(matches(lockfiles, /\.lock$/, GIT_CRATE).map(([name]) => name?.toLowerCase()));
  return (names.size > 0 ? namesIn(join(cargoHome, "git/db")) : [])
    .filter((folder) => names.has(folder.replace(/-\w+$/, "").toLowerCase()))
    .flatMap((folder) => [join("git/db", folder), join("git/checkouts", folder)]);
}

function indexPath(name: string): string {
  if (name.length < 3) return join(String(name.length), name);
  return name.length === 3 ? join("3", name.charAt(0), name) : join(name.slice(0, 2), name.slice(2, 4), name);
}

function matches(lockfiles: string[], kind: RegExp, pattern: RegExp): string[][] {
  return lockfiles
    .filter((file) => kind.test(basename(file)) && statOf(file)?.isFile())
    .flatMap((file) => [...(readIfPresent(file) ?? "").matchAll(pattern)].map((match) => match.slice(1)));
}
