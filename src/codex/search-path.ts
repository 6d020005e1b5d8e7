// Codex itself runs outside its sandbox, and looks for git, lsb_release and others on its PATH. A program that the
// agent left in `node_modules/.bin` or `.venv/bin` would run with Codex's rights, so the two get different PATHs.
import { isAbsolute, join } from "node:path";
import { shellLine } from "../documents/text.ts";
import { realPathOf, statOf } from "../process/files.ts";
import type { Codex } from "./locate.ts";
import { type Access, mayWrite } from "./sandbox.ts";

/** An empty PATH would mean the working directory. */
const NOWHERE = "/dev/null";

/** With no program of the user's to start, bubblewrap is all that Codex cannot do without. */
export function pathForCodex(usersPath: string, access: Access, startsUsersPrograms: boolean): string {
  const isNeeded = (folder: string): boolean => startsUsersPrograms || statOf(join(folder, "bwrap")) !== undefined;
  // By their real paths, because the agent could replace a link that leads to one.
  const folders = new Set(usersPath.split(":").filter(isAbsolute).filter(isNeeded).map(realPathOf));
  return [...folders].filter((folder) => !mayWrite(access, folder)).join(":") || NOWHERE;
}

/** Codex offers `apply_patch` to scripts through its own PATH, so commands with another one need this. */
export function patchProgram({ executable }: Codex): string {
  return `#!/bin/sh\nexec ${shellLine([executable])} --codex-run-as-apply-patch "\${1-$(cat)}"\n`;
}
