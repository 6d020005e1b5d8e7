// Nothing in a copy at another path may lead back to the checkout: its tests would pass or fail on the wrong code.

import {
  cpSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { childPath, relativeTo } from "../documents/path-scope.ts";
import type { Environment } from "../documents/secrets.ts";
import { makeFolder, readIfPresent, realPathOf, statOf } from "../process/files.ts";
import { findRepository } from "../repo/locate.ts";
import { LOCKFILES } from "./lockfiles.ts";
import { isMisnamed } from "./names.ts";
import { withoutSecrets } from "./scrub.ts";
import { namesIn } from "./upper-layer.ts";

const EDITABLE_INSTALL = /\.pth$|\.egg-link$|^_+editable.*\.py$/;
/** Below a folder with one of these, generated text names the checkout by its absolute path. */
const GENERATED_TREES = ["CMakeCache.txt", "build.ninja", "config.status"];
const PNPM_RECORD = "node_modules/.modules.yaml";
const LARGEST_REWRITTEN_BYTES = 16 * 1024 * 1024;
const SHARED_GIT_PARTS = ["objects", "worktrees", "modules", "lfs", "logs", "hooks", "commondir", "gitdir"];

/** Gives the lockfiles that it came across. With `pnpmHome`, pnpm's installs are told that their store is now there. */
export function retarget(original: string, copy: string, pnpmHome: string | undefined): string[] {
  const lockfiles: string[] = [];

  function walk(folder: string, isGenerated: boolean): void {
    if (statOf(join(original, folder, ".git"))) makeOwnGitFolder(join(original, folder), join(copy, folder, ".git"));
    const entries = readdirSync(join(copy, folder), { withFileTypes: true }).filter(({ name }) => name !== ".git");
    const generated = isGenerated || (folder !== "" && entries.some(({ name }) => GENERATED_TREES.includes(name)));
    const holdsLaunchers =
      basename(folder) === ".bin" || (basename(folder) === "bin" && statOf(join(copy, folder, "../pyvenv.cfg")));
    for (const entry of entries) {
      const path = childPath(folder, entry.name);
      if (isMisnamed(copy, path)) continue;
      if (entry.isDirectory() && namesIn(join(copy, path)).length > 0) walk(path, generated);
      else if (entry.isSymbolicLink()) retargetLink(path, original, copy);
      else if (LOCKFILES.includes(entry.name)) lockfiles.push(join(copy, path));
      else if (pnpmHome && entry.isFile() && path.endsWith(PNPM_RECORD)) retargetStore(join(copy, path), pnpmHome);
      else if (entry.isFile() && (generated || holdsLaunchers || EDITABLE_INSTALL.test(entry.name)))
        retargetText(join(copy, path), original, copy);
    }
  }

  walk("", false);
  return lockfiles;
}

/** An active virtual environment, or `node_modules/.bin` on the PATH, must be the copy's. */
export function retargetEnvironment(env: Environment, original: string, copy: string): Environment {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value?.replace(pathPattern(original), () => copy)]),
  );
}

/** An editable install of the checkout in a Python environment outside it, which a copy cannot change. */
export function outsideEditableInstall(root: string): string | undefined {
  const commands = ["python3", "python", "pytest"].flatMap((name) => Bun.which(name, { cwd: root }) ?? []);
  const prefixes = [
    ...commands.map((command) => dirname(dirname(command))),
    join(root, ".venv"),
    join(root, "venv"),
    join(homedir(), ".local"),
  ];
  return [...new Set(prefixes.map(realPathOf))]
    .filter((prefix) => relativeTo(root, prefix) === undefined)
    .flatMap((prefix) =>
      namesIn(join(prefix, "lib"))
        .filter((name) => name.startsWith("python"))
        .map((name) => join(prefix, "lib", name, "site-packages")),
    )
    .flatMap((packages) =>
      namesIn(packages)
        .filter((name) => EDITABLE_INSTALL.test(name))
        .map((name) => join(packages, name)),
    )
    .find((file) => readIfPresent(file)?.match(pathPattern(root)));
}

function retargetLink(path: string, original: string, copy: string): void {
  const link = join(copy, path);
  const text = readlinkSync(link);
  if (!isAbsolute(text) && relativeTo(copy, resolve(dirname(link), text)) !== undefined) return;
  const target = resolve(original, dirname(path), text);
  const inside = relativeTo(original, target) ?? relativeTo(original, realPathOf(target));
  const next = inside === undefined ? target : join(copy, inside);
  if (next === text) return;
  rmSync(link);
  symlinkSync(next, link);
}

function retargetText(file: string, original: string, copy: string): void {
  const stats = statOf(file);
  if (!stats || stats.size > LARGEST_REWRITTEN_BYTES) return;
  const content = readFileSync(file);
  if (!content.includes(original) || content.includes(0)) return;
  rmSync(file);
  writeFileSync(
    file,
    content.toString().replace(pathPattern(original), () => copy),
    { mode: stats.mode },
  );
  // Build tools would otherwise take the file for a change.
  utimesSync(file, stats.atime, stats.mtime);
}

/** pnpm adds nothing to an install that was made from another store. Its record is YAML, or in later versions JSON. */
function retargetStore(record: string, pnpmHome: string): void {
  const text = readFileSync(record, "utf8").replace(
    /^(\s*"?storeDir"?: ).*\/(v\d+)["']?/m,
    (_, key, version) => key + JSON.stringify(join(pnpmHome, "store", version)),
  );
  rmSync(record);
  writeFileSync(record, text);
}

/** Its own index, HEAD and refs, so that no git command in the copy reaches the Owner's. Objects are only borrowed. */
function makeOwnGitFolder(worktree: string, gitFolder: string): void {
  const repository = findRepository(worktree);
  rmSync(gitFolder, { recursive: true, force: true });
  if (repository?.root !== worktree) return;
  for (const source of new Set([repository.commonFolder, repository.gitFolder])) {
    for (const name of namesIn(source).filter(
      (each) => !SHARED_GIT_PARTS.includes(each) && !/\.(lock|ipc)$/.test(each),
    )) {
      cpSync(join(source, name), join(makeFolder(gitFolder), name), { recursive: true, dereference: true });
    }
  }
  const objects = join(repository.commonFolder, "objects");
  writeFileSync(join(makeFolder(join(gitFolder, "objects/info")), "alternates"), `${objects}\n`);
  for (const file of ["config", "config.worktree"].map((name) => join(gitFolder, name))) {
    const settings = readIfPresent(file);
    if (settings) writeFileSync(file, withoutSecrets(settings).replace(/^\s*(worktree|bare)\s*=.*$/gm, ""));
  }
}

/** The folder itself, and not a sibling whose name starts the same. */
function pathPattern(folder: string): RegExp {
  return new RegExp(`${RegExp.escape(folder)}(?![\\w.-])`, "g");
}
