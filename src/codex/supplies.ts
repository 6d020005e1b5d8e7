// The files that a turn needs, in the workspace's temp folder.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../documents/secrets.ts";
import { shellLine } from "../documents/text.ts";
import { makeFolder, removeTree } from "../process/files.ts";
import { hasUsersPrograms } from "./home.ts";
import { type Codex, startsUsersPrograms } from "./locate.ts";
import type { Access } from "./sandbox.ts";
import { searchPathsForCodex, searchPathsOf } from "./search-path.ts";
import { notSetByUser } from "./variables.ts";

const FOLDER = ".governor";
const DEFAULT_PATH = "/usr/bin:/bin";

/** Its paths are as Codex sees them. */
interface Supplies {
  folder: string;
  add(name: string, content: string): string;
}

export function openSupplies(temp: { host: string; inside: string }): Supplies {
  // In its last turn the agent may have left a link here, and a write would follow it.
  removeTree(join(temp.host, FOLDER));
  return {
    folder: join(temp.inside, FOLDER),
    add(name, content) {
      const file = join(temp.host, FOLDER, name);
      makeFolder(dirname(file));
      writeFileSync(file, content, { mode: 0o755 });
      return join(temp.inside, FOLDER, name);
    },
  };
}

/** Gives Codex search paths that the agent cannot write to, and its commands those of the user. */
export function separateSearchPaths(
  codex: Codex,
  { access, env, cwd }: { access: Access; env: Environment; cwd: string },
  supplies: Supplies,
): { access: Access; env: Environment } {
  const own = searchPathsForCodex(env, access, startsUsersPrograms(codex, cwd));
  const git = hasUsersPrograms(cwd) && Bun.which("git", { PATH: own.PATH });
  if (git) own.PATH = `${dirname(supplies.add("own/git", gitProgram(git)))}:${own.PATH}`;
  supplies.add("apply_patch", patchProgram(codex));
  const users = searchPathsOf({ ...env, PATH: `${supplies.folder}:${env.PATH ?? DEFAULT_PATH}` });
  const readOnly = git ? [...access.readOnly, supplies.folder] : access.readOnly;
  return {
    access: { ...access, readOnly, variables: { ...notSetByUser(users), ...access.variables } },
    env: { ...env, ...own },
  };
}

/**
 * Codex's own `git status` would run the repository's filters among the agent's files. This git turns away the calls
 * that Codex makes, which all begin alike, and serves the user's hooks.
 */
function gitProgram(git: string): string {
  return `#!/bin/sh\n[ "$2" != safe.bareRepository=explicit ] && exec ${shellLine([git])} "$@"\n`;
}

/** Codex offers `apply_patch` to scripts through its own PATH, so commands with another one need this. */
function patchProgram({ executable }: Codex): string {
  return `#!/bin/sh\nexec ${shellLine([executable])} --codex-run-as-apply-patch "\${1-$(cat)}"\n`;
}
