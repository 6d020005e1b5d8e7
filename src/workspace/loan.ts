// What an agent's commands may write in a mounted workspace. The agent's own program runs with no sandbox, so
// whatever it starts must stay out of their reach.
import { dirname } from "node:path";
import type { Agent } from "../codex/agent.ts";
import { canBeWritable } from "../codex/sandbox.ts";
import { isInside } from "../documents/path-scope.ts";
import { downloadFolders } from "./caches.ts";
import { outermost } from "./secrets.ts";

export interface Loan {
  /** The folders of the home that take writes, which are thrown away. */
  home: string[];
  /** What stays read-only inside those, the repository and the temp folder. */
  withheld: string[];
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
  const onPath = (startsMore && process.env.PATH?.split(":")) || [];
  // Behind a shim, the way to Codex's package is known only from the bubblewrap in it.
  const programs = [...agent.needs.readable, dirname(dirname(bubblewrap))];
  const withheld = [
    ...programs.filter((path) => liesBelow([root, temp, ...home], path)),
    ...onPath.filter((path) => liesBelow(home, path) && !isInside(root, path)),
  ];
  return { home, withheld: outermost(withheld) };
}

function liesBelow(folders: string[], path: string): boolean {
  return !folders.includes(path) && folders.some((folder) => isInside(folder, path));
}
