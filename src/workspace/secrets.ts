import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { codexSecrets } from "../codex/home.ts";
import { isInside } from "../documents/path-scope.ts";
import { CREDENTIAL_PATHS, CREDENTIAL_VARIABLES } from "../documents/secrets.ts";
import { realPathOf, statOf } from "../process/files.ts";
import { namesIn } from "./upper-layer.ts";
import type { Site } from "./workspace.ts";

/** The logins that exist on this machine. A sandbox cannot hide a path that is missing. */
export function credentialPaths(): string[] {
  const { env } = process;
  const homes = { ".config/": env.XDG_CONFIG_HOME, ".local/share/": env.XDG_DATA_HOME, ".cargo/": env.CARGO_HOME };
  const rehomed = Object.entries(homes).flatMap(([usual, given]) =>
    given
      ? CREDENTIAL_PATHS.filter((path) => path.startsWith(usual)).map((path) => join(given, path.slice(usual.length)))
      : [],
  );
  const moved = CREDENTIAL_VARIABLES.flatMap((name) => env[name]?.split(":") ?? []);
  // Where actions/checkout keeps its token.
  const ofRunner = env.RUNNER_TEMP
    ? namesIn(env.RUNNER_TEMP)
        .filter((name) => name.startsWith("git-credentials"))
        .map((name) => join(env.RUNNER_TEMP ?? "", name))
    : [];
  const elsewhere = [...rehomed, ...moved, ...ofRunner].filter(
    (path) => isAbsolute(path) && !path.startsWith("/dev/") && !isInside(path, homedir()),
  );
  return outermost([...CREDENTIAL_PATHS.map((path) => join(homedir(), path)), ...elsewhere, ...codexSecrets()]);
}

export function statePaths({ stateHome, outputFolder, hidden = [] }: Site): string[] {
  return outermost([stateHome, ...(outputFolder ? [outputFolder] : []), ...hidden]);
}

/** The real paths of those that exist, without any that lies inside another. */
export function outermost(paths: string[]): string[] {
  // A file is often switched off by a link to /dev/null, and hiding that would break every shell.
  const real = [...new Set(paths.filter((path) => statOf(path)).map(realPathOf))].filter((path) => {
    const stats = statOf(path);
    return stats && !stats.isSymbolicLink() && !stats.isCharacterDevice();
  });
  return real.filter((path) => !real.some((other) => other !== path && isInside(other, path)));
}
