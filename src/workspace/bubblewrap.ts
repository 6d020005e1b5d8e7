// bubblewrap shows a workspace at the repository's own path, in a pid namespace that dies with Governor.

import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Agent } from "../codex/agent.ts";
import { codexSettingsFile } from "../codex/home.ts";
import { isInside, parentFolders, relativeTo } from "../documents/path-scope.ts";
import type { Environment } from "../documents/secrets.ts";
import { realPathOf, statOf } from "../process/files.ts";
import type { Command } from "../process/job.ts";
import { mountBeneath } from "../process/linux.ts";
import { disposableHomeFolders, lastingDownloadMounts } from "./caches.ts";
import { type Loan, loanTo } from "./loan.ts";
import { scrubbedSettings } from "./scrub.ts";
import { credentialPaths, outermost, statePaths } from "./secrets.ts";
import type { Site, Workspace } from "./workspace.ts";

const NAMESPACES = ["--unshare-user", "--unshare-pid", "--die-with-parent"];
const OPEN_HOST = ["--dev-bind", "/", "/", "--proc", "/proc"];
const READ_ONLY_HOST = [
  "--cap-drop",
  "ALL",
  "--unshare-ipc",
  "--ro-bind",
  "/",
  "/",
  "--dev",
  "/dev",
  "--proc",
  "/proc",
];
/** A socket stays connectable through a read-only mount, so the folders that hold sockets are replaced. */
const SOCKET_FOLDERS = ["/run", "/var/tmp"];
export const TEMP = "/tmp";

/** What a kind of workspace mounts. */
export interface View {
  /** Flags that put the workspace at the repository's path, where the `fixed` folders of it cannot be renamed. */
  root(fixed: string[]): string[];
  /** Flags that give the agent its /tmp. Codex would trace a plain bind mount back into the hidden state, and fail there. */
  agentTemp(): string[];
}

export function mountedCommands(
  site: Site,
  bubblewrap: string,
  folder: string,
  view: View,
): Pick<Workspace, "adapt" | "agentAccess" | "agentCommand" | "confinedCommand"> {
  const { root, commonFolder } = site.repository;
  const { sandboxed } = site.confinement;
  // Unlike /dev/null on a mount without devices, this can be read, so npm and git see empty settings and go on.
  const emptyFile = join(folder, "empty");
  writeFileSync(emptyFile, "");
  const scrubbed = [...(sandboxed ? scrubbedSettings(site.repository) : [])].flatMap(([file, text], index) => {
    writeFileSync(join(folder, `settings-${index}`), text);
    return ["--ro-bind", join(folder, `settings-${index}`), file];
  });
  const caches = disposableHomeFolders();
  // Even `git status` writes to the store of Git LFS.
  const largeFiles = [join(commonFolder, "lfs")].filter((path) => statOf(path)?.isDirectory() && !mountBeneath(path));
  let downloads: string[] | undefined;

  /** Later mounts lie over earlier ones, and every source is read from the host. */
  function command({ loan, ...mounts }: Mounts, argv: string[], env: Environment): Command {
    const needed = [
      commonFolder,
      homedir(),
      "/etc/resolv.conf",
      argv[0] ?? "",
      ...toolFolders(env),
      ...mounts.readable,
    ];
    const isReplaced = (path: string): boolean =>
      [TEMP, ...mounts.emptied].some((each) => each !== path && isInside(each, path));
    const keptInSight = outermost(
      needed
        .filter((path) => path.startsWith("/"))
        .map(realPathOf)
        .filter(isReplaced),
    );
    const mask = (path: string): string[] =>
      statOf(path)?.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", emptyFile, path];
    const flags = [
      ...NAMESPACES,
      ...mounts.host,
      ...mounts.emptied.flatMap((path) => ["--tmpfs", path]),
      ...(loan ? foldersAbove([root, ...keptInSight], TEMP) : []).flatMap((path) => ["--tmpfs", join(TEMP, path)]),
      ...keptInSight.flatMap((path) => ["--ro-bind", path, path]),
      ...caches.flatMap(disposable),
      ...(downloads ?? []),
      ...(loan?.home ?? []).flatMap((path) => (statOf(path) ? [] : ["--dir", path])),
      ...mounts.writable.flatMap((path) => ["--bind-try", path, path]),
      // A reviewer's context lies inside the state, so the view goes over the masks that hold it.
      ...mounts.hidden.filter((path) => isInside(path, root)).flatMap(mask),
      ...view.root(foldersAbove(loan?.withheld ?? [], root)),
      ...largeFiles.flatMap(disposable),
      ...(loan?.lasting ?? []).flatMap((path) => ["--bind-try", path, path]),
      ...scrubbed,
      ...mounts.hidden.filter((path) => !isInside(path, root)).flatMap(mask),
    ];
    return {
      argv: [bubblewrap, ...flags, "--chdir", root, "--", ...argv],
      cwd: root,
      env: { ...env, TMPDIR: TEMP },
    };
  }

  const lend = (agent: Agent): Loan => loanTo(agent, { root, temp: TEMP, disposable: caches, bubblewrap });

  return {
    adapt: (env) => env,
    agentAccess(agent, network) {
      const { home, withheld } = lend(agent);
      const readOnly = [join(root, ".git"), ...agent.needs.writable, ...withheld];
      // Only when something is hidden does Codex read files inside its sandbox. Otherwise a patch to a link could copy
      // out its environment, so the list is never empty while it holds a secret. Each such read starts a sandbox.
      const hidden = agent.usesSecrets || network ? outermost([...credentialPaths(), site.stateHome]) : [];
      return sandboxed ? { writable: [root, TEMP, ...home, ...largeFiles], readOnly, hidden, network } : null;
    },
    agentCommand(agent, argv, env) {
      const unneeded =
        sandboxed && !agent.usesSecrets
          ? credentialPaths().filter((path) => path !== realPathOf(codexSettingsFile()))
          : [];
      const hidden = outermost([...statePaths(site), ...unneeded]);
      const host = [...OPEN_HOST, ...view.agentTemp()];
      return command({ ...agent.needs, host, emptied: [], hidden, loan: lend(agent) }, argv, env);
    },
    confinedCommand(argv, env, network) {
      if (network) downloads ??= lastingDownloadMounts(caches, folder);
      const host = sandboxed ? [...READ_ONLY_HOST, ...(network ? [] : ["--unshare-net"])] : OPEN_HOST;
      const emptied = sandboxed ? [TEMP, ...outermost(SOCKET_FOLDERS)] : [TEMP];
      return command(
        { host, emptied, readable: [], writable: [], hidden: outermost([...credentialPaths(), ...statePaths(site)]) },
        argv,
        env,
      );
    },
  };
}

interface Mounts {
  host: string[];
  emptied: string[];
  readable: string[];
  writable: string[];
  hidden: string[];
  loan?: Loan;
}

function disposable(folder: string): string[] {
  return ["--overlay-src", folder, "--tmp-overlay", folder];
}

/**
 * The folders between `top` and each path, relative to it and outermost first. Renaming one would make room for another
 * file at a read-only path, and a folder that is a mount cannot be renamed.
 */
function foldersAbove(paths: string[], top: string): string[] {
  return [...new Set(paths.flatMap((path) => parentFolders(relativeTo(top, path) ?? "")))].sort();
}

/** A program's libraries usually lie beside its `bin` folder, as in a virtual environment. */
function toolFolders(env: Environment): string[] {
  return (env.PATH ?? "")
    .split(":")
    .flatMap((folder) => (/\/\.?bin$/.test(folder) ? [folder, dirname(folder)] : [folder]));
}
