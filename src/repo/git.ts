import { hasErrorCode, Refusal } from "../documents/refusal.ts";
import { type Environment, withoutNames } from "../documents/secrets.ts";
import { shellLine } from "../documents/text.ts";
import { absoluteFoldersOn } from "../process/files.ts";

/** Keeps git from running the repository's own programs and from writing beside the Owner's index. */
const INERT_SETTINGS = [
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "gc.auto=0",
].flatMap((setting) => ["-c", setting]);

/** Git sets these for its hooks. Inherited, they would send each command to another repository or index. */
const GIT_LOCATION_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_COMMON_DIR",
  "GIT_PREFIX",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/** The environment for any program that may run git. */
export function ambientEnvironment(): Environment {
  return withoutNames(process.env, GIT_LOCATION_VARIABLES);
}

export interface GitOptions {
  env?: Environment;
  /** Each as `key=value`. */
  settings?: string[];
  stdin?: string | Uint8Array;
  /** Sends the output to this file, so that it is never held in memory. */
  outputFile?: string;
  /** Exit codes beside 0 that are an answer and no failure. */
  accept?: number[];
}

export class GitError extends Error {}

export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const { env, stdin, outputFile, settings = [], accept = [] } = options;
  const words = [...settings.flatMap((setting) => ["-c", setting]), ...args];
  const child = spawnGit(cwd, words, env, stdin === undefined ? "ignore" : Buffer.from(stdin), outputFile);
  const [output, complaint, exitCode] = await Promise.all([
    outputFile ? "" : child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  if (exitCode === 0 || accept.includes(exitCode)) return output;
  if (complaint.includes("safe.directory")) {
    throw new Refusal(
      "repository_not_trusted",
      `Git does not trust ${cwd}, which belongs to another user.`,
      `If you do: ${shellLine(["git", "config", "--global", "--add", "safe.directory", cwd])}`,
    );
  }
  throw new GitError(`git ${args[0]} failed in ${cwd} with exit code ${exitCode}: ${complaint.trim()}`);
}

export function spawnGit<Input extends "pipe" | "ignore" | Buffer>(
  cwd: string,
  args: string[],
  env: Environment | undefined,
  stdin: Input,
  outputFile?: string,
): Bun.Subprocess<Input, "pipe", "pipe"> {
  // Git is also run among the agent's files.
  const [PATH, LD_LIBRARY_PATH] = [process.env.PATH, process.env.LD_LIBRARY_PATH].map(
    (searchPath) => absoluteFoldersOn(searchPath).join(":") || undefined,
  );
  try {
    return Bun.spawn(["git", "--no-optional-locks", "--literal-pathspecs", ...INERT_SETTINGS, ...args], {
      cwd,
      // GIT_DIFF_OPTS outranks any flag, and a patch without context does not apply.
      env: { ...ambientEnvironment(), PATH, LD_LIBRARY_PATH, GIT_DIFF_OPTS: undefined, ...env },
      stdin,
      stdout: (outputFile ? Bun.file(outputFile) : "pipe") as "pipe",
      stderr: "pipe",
      // Ctrl-C goes to the whole foreground group, and Governor still needs git to keep the work.
      detached: true,
    });
  } catch (error) {
    if (!hasErrorCode(error, "ENOENT") || Bun.which("git", { PATH })) throw error;
    throw new Refusal("git_unavailable", "git is not on the PATH.", "Install git.");
  }
}

/** The records of a command that was given -z. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}
