import { join } from "node:path";
import { isInside, relativeTo } from "../documents/path-scope.ts";
import { statOf } from "../process/files.ts";
import type { Command } from "../process/job.ts";
import type { Codex } from "./locate.ts";
import { searchPathsForCodex, searchPathsOf } from "./search-path.ts";
import { type Setting, settingFlags } from "./settings.ts";

const PROFILE = "governor";
const GUARDED_NAMES = [".git", ".codex", ".agents", ".aws"];

/** What commands inside Codex's sandbox may do. Everything else is readable and not writable. */
export interface Access {
  writable: string[];
  /** Exceptions inside the writable folders. */
  readOnly: string[];
  hidden: string[];
  network: boolean;
  /** Variables for the commands alone. Codex, and the hooks and servers that it starts unconfined, do not get them. */
  variables?: Record<string, string>;
}

/** Codex keeps some names in each writable folder read-only, and runs no command at all when one of them is a link. */
export function guardedLinksIn(folder: string): string[] {
  return GUARDED_NAMES.filter((name) => statOf(join(folder, name))?.isSymbolicLink());
}

/** A profile, because `-s workspace-write` cannot hide a file. Any `-s` would silently override it. */
export function sandboxSettings(access: Access, cwd: string): Record<string, Setting> {
  const { writable, readOnly, hidden, network, variables = {} } = access;
  const grant = (paths: string[], right: string): [string, string][] => paths.map((path) => [path, right]);
  const rights = [...grant([":root", ...readOnly], "read"), ...grant(writable, "write"), ...grant(hidden, "deny")];
  // Codex takes a path with a bracket for a glob, but not one that it works out for itself.
  const isOwn = ([path]: [string, string]): boolean => /[[\]*?]/.test(cwd) && isInside(cwd, path);
  const own = rights.filter(isOwn).map(([path, right]) => [relativeTo(cwd, path) || ".", right]);
  const filesystem = {
    ...Object.fromEntries(rights.filter((each) => !isOwn(each))),
    ":workspace_roots": own.length > 0 ? Object.fromEntries(own) : undefined,
  };
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: { filesystem, network: { enabled: network } },
    ...Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [`shell_environment_policy.set.${name}`, value]),
    ),
  };
}

/** Runs any command in Codex's sandbox, with no model. */
export function sandboxedCommand(codex: Codex, access: Access, { argv, cwd, env }: Command): Command {
  const settings = {
    ...sandboxSettings({ ...access, variables: { ...searchPathsOf(env), ...access.variables } }, cwd),
    "shell_environment_policy.ignore_default_excludes": true,
  };
  return {
    argv: [codex.executable, "sandbox", ...settingFlags(settings), "-P", PROFILE, "-C", cwd, "--", ...argv],
    cwd,
    env: { ...env, ...searchPathsForCodex(env, access, true) },
  };
}
