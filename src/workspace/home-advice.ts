import { homedir } from "node:os";
import { PRIVATE_PATH } from "./private-home.ts";
import type { Site } from "./workspace.ts";

/** Linux's sandbox gives the first for a write, and that of macOS the second. */
const REFUSED = /read-only file system|operation not permitted|\bEROFS\b|\bEPERM\b/i;
/** Cargo names the path this far above the error. */
const LINES_BACK = 3;
/** What npm, pnpm, yarn 1 and uv say when they are told to stay offline and their cache lacks a package. */
const NOT_CACHED = /ENOTCACHED|ERR_PNPM_NO_OFFLINE|request in offline mode|network (?:was|connectivity is) disabled/i;

/** The cause and the next step, when a command's output shows that it failed on what a moved copy cannot give it. */
export function homeAdvice({ confinement, stateHome }: Site, output: string): string | undefined {
  if (!("codex" in confinement)) return undefined;
  if (NOT_CACHED.test(output))
    return "A package was not in the tool's cache: on this machine commands get a private cache, with little or nothing of yours. Install the package in the checkout first, or let the command download it with `network: true`.";
  if (output.includes("service of type FileLockContentionHandler"))
    return "Gradle locks its caches over a loopback socket, which on this machine needs `network: true` on that acceptance.";
  // The copy lies in the state, which usually lies in the home folder.
  const lines = output.replaceAll(stateHome, "").split("\n");
  const namesHome = (line: string): boolean => line.includes(`${homedir()}/`) || PRIVATE_PATH.test(line);
  const isRefusedInHome = (line: string, index: number): boolean =>
    REFUSED.test(line) && lines.slice(Math.max(0, index - LINES_BACK), index + 1).some(namesHome);
  return lines.some(isRefusedInHome)
    ? "A tool could not write a file: on this machine, all that is already in your home folder is read-only to commands. Run the tool once in the checkout so that it has what it needs, or point its cache into $TMPDIR."
    : undefined;
}
