// A whole copy of the checkout, ignored dependencies included, for where no overlay can be laid over it.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Access, sandboxedCommand } from "../codex/sandbox.ts";
import { isGlob, isInside } from "../documents/path-scope.ts";
import type { Environment } from "../documents/secrets.ts";
import { copyEntry, makeFolder, pruneEmptyFolders, statOf } from "../process/files.ts";
import type { Command } from "../process/job.ts";
import { IS_MAC } from "../process/platform.ts";
import { selfCommand, selfEnvironment } from "../process/self.ts";
import { mountedCommands, TEMP } from "./bubblewrap.ts";
import { copyFiles, recordManifest } from "./copy-files.ts";
import { hostTempFor } from "./host-temp.ts";
import { isMisnamed, misnamedIn } from "./names.ts";
import { privateHome, writtenFolder } from "./private-home.ts";
import { retarget, retargetEnvironment } from "./retarget.ts";
import { scrubbedSettings } from "./scrub.ts";
import { credentialPaths, outermost, statePaths } from "./secrets.ts";
import { shortNameFor } from "./short-temp.ts";
import { mirrorFolder } from "./upper-layer.ts";
import type { Site, Workspace, WorkspaceOptions } from "./workspace.ts";

/** By reflink where the file system has it. Never by hard link, which would share writes with the original. */
const COPY = IS_MAC ? ["cp", "-c", "-pR"] : ["cp", "-a", "--no-preserve=ownership", "--reflink=auto"];
const NAMES_PER_COPY = 1000;

/** With bubblewrap the copy takes the checkout's place, so every absolute path leads into it. */
export async function openMountedCopy(
  site: Site,
  bubblewrap: string,
  folder: string,
  options: WorkspaceOptions,
): Promise<Workspace> {
  const { root } = site.repository;
  const copy = await copyCheckout(root, folder, options.signal);
  finishCopy(folder, options);
  const temp = makeFolder(join(folder, "tmp"));
  const commands = mountedCommands(site, bubblewrap, folder, {
    root: (fixed) => [
      ...["", ...fixed].flatMap((path) => ["--bind", join(copy, path), join(root, path)]),
      ...["--ro-bind-try", join(root, ".git"), join(root, ".git")],
    ],
    agentTemp: () => ["--overlay-src", temp, "--tmp-overlay", TEMP],
  });
  return { ...commands, root, temp: { host: temp, inside: TEMP }, files: copyFiles(folder) };
}

/** Without it the copy is used where it lies. Codex's sandbox confines it, and a keeper ends its processes. */
export async function openMovedCopy(site: Site, folder: string, options: WorkspaceOptions): Promise<Workspace> {
  const { confinement, repository } = site;
  const root = await copyCheckout(repository.root, folder, options.signal);
  const temp = makeFolder(join(folder, "tmp"));
  const lockfiles = retarget(
    repository.root,
    root,
    confinement.sandboxed ? writtenFolder(temp, "PNPM_HOME") : undefined,
  );
  finishCopy(folder, options);
  // Even `git status` writes to the store of Git LFS.
  const largeFiles = statOf(join(repository.commonFolder, "lfs")) ? [makeFolder(join(root, ".git/lfs"))] : [];
  const shortTemp = shortNameFor(temp);
  const homeVariables = privateHome(root, temp, lockfiles);

  const access = (writable: string[], readable: string[], network: boolean): Access => {
    // With the checkout hidden, whatever still leads back to it fails instead of testing the old code. Codex's sandbox
    // shows nothing inside a hidden folder, so the borrowed git objects and Codex itself are left out one level up.
    const originals = readdirSync(repository.root, { withFileTypes: true })
      .filter(
        (entry) => entry.name !== ".git" && !entry.isSymbolicLink() && !isGlob(entry.name) && !entry.name.includes("["),
      )
      .filter(({ name }) => !isMisnamed(repository.root, name))
      .map(({ name }) => join(repository.root, name))
      .filter((path) => !readable.some((needed) => isInside(path, needed)));
    const hidden = outermost([
      ...credentialPaths(),
      ...statePaths(site),
      ...originals,
      ...scrubbedSettings(repository).keys(),
    ]);
    const readOnly = [dirname(shortTemp)].filter((path) => writable.some((each) => isInside(each, path)));
    const variables = homeVariables(network);
    return { writable: [root, temp, ...largeFiles, ...writable], readOnly, hidden, network, variables };
  };
  const adapt = (env: Environment): Environment => retargetEnvironment(env, repository.root, root);
  const kept = (argv: string[], env: Environment): Command => ({
    argv: selfCommand("internal-keep", ...argv),
    cwd: root,
    env: { ...selfEnvironment(env), TMPDIR: shortTemp, PWD: root },
  });
  return {
    root,
    temp: { host: temp, inside: temp },
    files: copyFiles(folder),
    adapt,
    agentAccess: ({ needs }, network) =>
      confinement.sandboxed ? access(hostTempFor(site, needs), needs.readable, network) : null,
    agentCommand: (_, argv, env) => kept(argv, env),
    confinedCommand(given, env, network) {
      const argv = given.map((word) =>
        isInside(repository.root, word) ? root + word.slice(repository.root.length) : word,
      );
      if (!("codex" in confinement)) return kept(argv, adapt(env));
      const allowed = access([], [confinement.codex.installation], network);
      const sandboxed = sandboxedCommand(confinement.codex, allowed, { argv, cwd: root, env: adapt(env) });
      return kept(sandboxed.argv, sandboxed.env);
    },
  };
}

/** All but git's own folder, whose history may dwarf the rest. */
async function copyCheckout(root: string, folder: string, signal: AbortSignal | undefined): Promise<string> {
  const copy = join(makeFolder(folder), "repo");
  mirrorFolder(root, copy);
  for (const argv of copyCommands(root, copy)) {
    const copying = Bun.spawn(argv, {
      stderr: "pipe",
      env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
      signal,
      detached: true,
    });
    const [complaints] = await Promise.all([copying.stderr.text(), copying.exited]);
    signal?.throwIfAborted();
    // A command in the checkout could not have used these files either.
    const failure = complaints
      .split("\n")
      .find((line) => line && !/Permission denied|No such file|is a socket/.test(line));
    if (failure || copying.signalCode) throw new Error(`Copying ${root} failed: ${failure ?? copying.signalCode}`);
  }
  return copy;
}

function* copyCommands(root: string, copy: string): Generator<string[]> {
  const names = readdirSync(root).filter((name) => name !== ".git");
  const sources = names.filter((name) => !isMisnamed(root, name)).map((name) => join(root, name));
  for (let start = 0; start < sources.length; start += NAMES_PER_COPY)
    yield [...COPY, ...sources.slice(start, start + NAMES_PER_COPY), copy];
  // An argument from here is always UTF-8, so a shell has to spell out any other name.
  for (const name of misnamedIn(root, names)) {
    const octal = [...name].map((byte) => `\\${byte.toString(8)}`).join("");
    yield ["sh", "-c", `exec ${COPY.join(" ")} "$0/$(printf "$1")" "$2"`, root, octal, copy];
  }
}

/** The manifest comes before the layer, so that the layer counts as touched. */
function finishCopy(folder: string, { layer = [], tracked }: WorkspaceOptions): void {
  if (tracked) recordManifest(folder);
  for (const { path, source } of layer.toSorted((a, b) => Number(a.source !== null) - Number(b.source !== null))) {
    const target = join(folder, "repo", path);
    rmSync(target, { recursive: true, force: true });
    if (source === null) continue;
    mkdirSync(dirname(target), { recursive: true });
    copyEntry(source, target);
  }
  for (const { path, source } of layer) if (source === null) pruneEmptyFolders(join(folder, "repo"), path);
}
