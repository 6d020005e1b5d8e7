// Codex itself runs outside its sandbox, and looks for git, lsb_release and others on its PATH. A program that the
// agent left in `node_modules/.bin` or `.venv/bin` would run with Codex's rights, so the two get different PATHs.
// The same goes for the libraries that those programs load.
import { join } from "node:path";
import { isInside } from "../documents/path-scope.ts";
import type { Environment } from "../documents/secrets.ts";
import { absoluteFoldersOn, realPathOf, statOf } from "../process/files.ts";
import type { Access } from "./sandbox.ts";

/** An empty PATH would mean the working directory. */
const NOWHERE = "/dev/null";

/** With no program of the user's to start, bubblewrap is all that Codex cannot do without. */
export function searchPathsForCodex(env: Environment, access: Access, startsUsersPrograms: boolean): Environment {
  // By their real paths, because the agent could replace a link that leads to one.
  const safe = (folders: string[]): string =>
    [...new Set(folders.map(realPathOf))].filter((folder) => !mayWrite(access, folder)).join(":");
  const isNeeded = (folder: string): boolean => startsUsersPrograms || statOf(join(folder, "bwrap")) !== undefined;
  return {
    PATH: safe(absoluteFoldersOn(env.PATH).filter(isNeeded)) || NOWHERE,
    LD_LIBRARY_PATH: safe(absoluteFoldersOn(env.LD_LIBRARY_PATH)) || undefined,
  };
}

/** The same variables as the commands are to have them. */
export function searchPathsOf({ PATH, LD_LIBRARY_PATH }: Environment): Record<string, string> {
  return { ...(PATH && { PATH }), ...(LD_LIBRARY_PATH && { LD_LIBRARY_PATH }) };
}

function mayWrite({ writable, readOnly }: Access, path: string): boolean {
  const depthIn = (folders: string[]): number =>
    Math.max(0, ...folders.filter((folder) => isInside(folder, path)).map((folder) => folder.length));
  return depthIn(writable) > depthIn(readOnly);
}
