// What the user's Codex home holds. Governor only ever reads it.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readIfPresent, realPathOf, statOf } from "../process/files.ts";

export const HOOKS_FILE = "hooks.json";
export const CONFIG_FILE = "config.toml";
export const INSTRUCTIONS_FILE = "AGENTS.md";
/** When this has any text, Codex reads it in place of AGENTS.md. */
export const OVERRIDE_FILE = "AGENTS.override.md";

const LOGIN_FILES = ["auth.json", ".credentials.json", ".env", "secrets"];
const LOGIN_VARIABLE = /^(OPENAI|CODEX)_.*(KEY|TOKEN)/;
/** Errs towards yes: any setting that names a secret, or starts a program that may want one. */
const USES_SECRETS = /token|secret|key|auth|header|passw|bedrock|mcp_servers|hooks|notify|:\/\/[^/]*@/i;
const INSTRUCTION_FILES = [INSTRUCTIONS_FILE, OVERRIDE_FILE];

export function defaultCodexHome(): string {
  return join(homedir(), ".codex");
}

export function codexHome(): string {
  return realPathOf(resolve(process.env.CODEX_HOME || defaultCodexHome()));
}

export function codexSettingsFile(): string {
  return join(codexHome(), CONFIG_FILE);
}

/** Empty when there is no such file. */
export function codexSettingsText(): string {
  return readIfPresent(codexSettingsFile()) ?? "";
}

/** The login, and the files that may quote a token. */
export function codexSecrets(): string[] {
  return [...[...LOGIN_FILES, "shell_snapshots"].map((name) => join(codexHome(), name)), codexSettingsFile()];
}

/**
 * The real folders where Codex writes what it needs again: a renewed login, which it renames into place, the thread to
 * resume and its helper programs. A dotfiles manager may have put them anywhere.
 */
export function lastingFoldersOf(home: string): string[] {
  const real = (names: string[]): string[] =>
    names.flatMap((name) => (statOf(join(home, name)) ? realPathOf(join(home, name)) : []));
  return [...real(["auth.json", ".credentials.json"]).map(dirname), ...real(["sessions", "tmp"])];
}

/** False only for a provider that needs no login, such as a local model. */
export function codexUsesSecrets(): boolean {
  return (
    LOGIN_FILES.some((name) => statOf(join(codexHome(), name))) ||
    Object.keys(process.env).some((name) => LOGIN_VARIABLE.test(name)) ||
    statOf("/etc/codex") !== undefined ||
    USES_SECRETS.test(codexSettingsText())
  );
}

export function hasInstructions(repositoryRoot: string): boolean {
  const exists = [repositoryRoot, codexHome()].some((folder) =>
    INSTRUCTION_FILES.some((name) => statOf(join(folder, name))),
  );
  return exists || codexSettingsText().includes("project_doc");
}

/** Whether Codex may start programs of the user's own, such as hooks and MCP servers. They inherit its environment. */
export function hasUsersPrograms(repositoryRoot: string): boolean {
  const files = [join(codexHome(), HOOKS_FILE), join(repositoryRoot, ".codex"), "/etc/codex"];
  const settings = codexSettingsText().replace(/^\s*#.*/gm, "");
  return files.some((file) => statOf(file)) || /hooks|notify|plugins\.|command|bedrock/.test(settings);
}
