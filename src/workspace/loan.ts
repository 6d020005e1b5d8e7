// What an agent's commands may write in a mounted workspace. The agent's own program runs with no sandbox, so
// whatever it starts must stay out of their reach.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Agent } from "../codex/agent.ts";
import { lastingFoldersOf } from "../codex/home.ts";
import { guardedLinksIn } from "../codex/sandbox.ts";
import { isInside } from "../documents/path-scope.ts";
import { absoluteFoldersOn, realPathOf } from "../process/files.ts";
import { downloadFolders } from "./caches.ts";
import { outermost } from "./secrets.ts";

/** Installers put programs here, among the caches, and only a link or a shim on the PATH. */
const INSTALLED_PROGRAMS = [
  ".local/share/pipx/venvs",
  ".local/share/uv/tools",
  ".local/share/mise/installs",
  ".local/share/pnpm/global",
  ".bun/install/global",
];

export interface Loan {
  /** The folders of the home that take writes, which are thrown away. */
  home: string[];
  /** What stays read-only inside those, the repository and the temp folder. */
  withheld: string[];
  /** Where the agent's own program must write for real, though a view lies over it. */
  lasting: string[];
}

interface Lender {
  root: string;
  temp: string;
  disposable: string[];
  bubblewrap: string;
}

export function loanTo(agent: Agent, { root, temp, disposable, bubblewrap }: Lender): Loan {
  // A hook or a wrapper may lie anywhere in the home folder, and calls whatever is on the PATH.
  const startsMore = agent.startsUsersPrograms(root);
  const isWhole = !startsMore && disposable.every(canBeWritable);
  const home = isWhole ? disposable : downloadFolders(disposable).filter(canBeWritable);
  const lasting = agent.needs.writable
    .flatMap((folder) => lastingFoldersOf(folder).filter((path) => isInside(root, path) || !isInside(folder, path)))
    .filter((path) => ![root, temp, ...disposable, ...home].some((lent) => isInside(path, lent)));
  // Behind a shim, the way to Codex's package is known only from the bubblewrap in it.
  const programs = [...agent.needs.readable, dirname(dirname(bubblewrap)), ...lasting];
  const withheld = [
    ...programs.filter((path) => liesBelow([root, temp, ...home], path)),
    ...(startsMore ? usersPrograms() : []).filter((path) => liesBelow(home, path) && !isInside(root, path)),
  ];
  return { home, withheld: outermost(withheld), lasting };
}

function usersPrograms(): string[] {
  const onPath = absoluteFoldersOn(process.env.PATH);
  return [...onPath, ...INSTALLED_PROGRAMS.map((name) => join(homedir(), name))].map(realPathOf);
}

function canBeWritable(folder: string): boolean {
  return guardedLinksIn(folder).length === 0;
}

function liesBelow(folders: string[], path: string): boolean {
  return !folders.includes(path) && folders.some((folder) => isInside(folder, path));
}
