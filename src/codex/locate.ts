import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../documents/refusal.ts";
import { readIfPresent, realPathOf, statOf } from "../process/files.ts";
import { hasUsersPrograms } from "./home.ts";

export interface Codex {
  executable: string;
  /** The folder with the executable and its helper programs. */
  installation: string;
  /** From its package; undefined for a bare executable or a wrapper. */
  version: string | undefined;
  bubblewrap: string | undefined;
}

export function findCodex(given?: string): Codex | undefined {
  const found = Bun.which(given?.includes("/") ? resolve(given) : (given ?? "codex"));
  if (!found) return undefined;
  const executable = nativeBehind(launcherOf(found)) ?? realPathOf(found);
  const folder = dirname(dirname(executable));
  const manifest = readIfPresent(join(folder, "codex-package.json"));
  if (!manifest) return unpackaged(found, executable);
  const bubblewrap = join(folder, "codex-resources/bwrap");
  return {
    executable,
    installation: folder,
    version: JSON.parse(manifest).version,
    bubblewrap: statOf(bubblewrap) && bubblewrap,
  };
}

export function requireCodex(given?: string): Codex {
  const codex = findCodex(given);
  if (codex) return codex;
  throw new Refusal(
    "agent_unavailable",
    given ? `${given} is not an executable.` : "codex is not on the PATH.",
    "Install it with `npm install -g @openai/codex`, or pass --codex PATH.",
  );
}

/** Without a package, the executable may be a wrapper. */
export function startsUsersPrograms({ version }: Codex, repositoryRoot: string): boolean {
  return version === undefined || hasUsersPrograms(repositoryRoot);
}

/** Codex's npm package ships one that can mount overlays, which a system's may be too old to do. */
export function findBubblewrap(codex: Codex | undefined): string | undefined {
  const onPath = codex?.bubblewrap ? undefined : findCodex();
  const shim = codex ?? onPath;
  return (
    codex?.bubblewrap ?? onPath?.bubblewrap ?? (shim && behindShim(shim)?.bubblewrap) ?? Bun.which("bwrap") ?? undefined
  );
}

/** The shims of Volta and mise are links to one program, which goes by the name that it was started with. */
function unpackaged(found: string, target: string): Codex {
  const executable = basename(target).includes("codex") ? target : join(realPathOf(dirname(found)), basename(found));
  return { executable, installation: dirname(executable), version: undefined, bubblewrap: undefined };
}

/** In a project's `node_modules/.bin`, npm puts a link to the launcher and pnpm a script. */
function launcherOf(command: string): string {
  const beside = join(dirname(command), "../@openai/codex/bin/codex.js");
  return realPathOf(command.endsWith("/node_modules/.bin/codex") && statOf(beside) ? beside : command);
}

/** npm's `codex` is a Node script that only starts the native program. Starting that directly needs no Node. */
function nativeBehind(launcher: string): string | undefined {
  if (basename(launcher) !== "codex.js") return undefined;
  const npmPackage = dirname(dirname(launcher));
  const platformPackage = `codex-${process.platform}-${process.arch}`;
  const vendor = [join(npmPackage, "node_modules/@openai", platformPackage), join(npmPackage, "..", platformPackage)]
    .map((folder) => join(folder, "vendor"))
    .find((folder) => statOf(folder));
  const native = vendor && join(vendor, readdirSync(vendor)[0] ?? "", "bin/codex");
  return native && statOf(native) ? realPathOf(native) : undefined;
}

/** pnpm, Volta and mise put a shim on the PATH. The npm launcher behind it tells its children where its package is. */
function behindShim({ executable }: Codex): Codex | undefined {
  const argv = [executable, "sandbox", "-P", ":read-only", "--", "printenv", "CODEX_MANAGED_PACKAGE_ROOT"];
  const npmPackage = Bun.spawnSync(argv, { env: process.env, timeout: 10_000 }).stdout.toString().trim();
  return npmPackage.startsWith("/") ? findCodex(join(npmPackage, "bin/codex.js")) : undefined;
}
