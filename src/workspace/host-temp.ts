// A moved copy has no /tmp of its own. Agents write there by habit, so they get the machine's where that is safe.
import { homedir } from "node:os";
import type { Agent } from "../codex/agent.ts";
import { searchPathsOf } from "../codex/search-path.ts";
import { isInside } from "../documents/path-scope.ts";
import { absoluteFoldersOn, realPathOf } from "../process/files.ts";
import { TEMP } from "./bubblewrap.ts";
import { statePaths } from "./secrets.ts";
import type { Site } from "./workspace.ts";

/** Nothing when Governor or Codex relies on something there. Read-only is not enough: its parent could be renamed. */
export function hostTempFor(site: Site, { readable, writable }: Agent["needs"]): string[] {
  const { root, commonFolder } = site.repository;
  const searched = Object.values(searchPathsOf(process.env)).flatMap(absoluteFoldersOn);
  const own = [root, commonFolder, homedir(), process.execPath, ...statePaths(site)];
  const temp = realPathOf(TEMP);
  const liesThere = (path: string): boolean => isInside(TEMP, path) || isInside(temp, realPathOf(path));
  return [...own, ...readable, ...writable, ...searched].some(liesThere) ? [] : [temp];
}
