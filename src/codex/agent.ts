import { type Environment, secretNames, withoutNames } from "../documents/secrets.ts";
import { realPathOf } from "../process/files.ts";
import { codexHome, codexSettingsFile, codexUsesSecrets, hasInstructions, hasUsersPrograms } from "./home.ts";
import { hookSettings, type SocketAddress, TOKEN_VARIABLE } from "./hooks.ts";
import { type Codex, startsUsersPrograms } from "./locate.ts";
import { type Access, sandboxSettings } from "./sandbox.ts";
import { type Setting, settingFlags } from "./settings.ts";
import { openSupplies, separateSearchPaths } from "./supplies.ts";
import { hookGuardKeys } from "./user-hooks.ts";
import { hidingVariables } from "./variables.ts";

/** Governor's own authority. Codex gets the other secrets, since its provider or login may need any of them. */
export const NEVER_PASSED = ["GOVERNOR_SIGNING_KEY", "GH_TOKEN", "GITHUB_TOKEN"];

const UNATTENDED: Record<string, Setting> = {
  approval_policy: "never",
  "features.unbounded_connection_retries": false,
  // These reach no hook: typing into a terminal, goals that restart the turn, and hosted tools.
  "features.unified_exec_tty": false,
  "features.goals": false,
  "features.image_generation": false,
  web_search: "disabled",
  // A login shell and the snapshot run the user's rc files, which replace the PATH and export secrets again.
  allow_login_shell: false,
  "features.shell_snapshot": false,
};

/** What a caller decides about one run of an agent. */
export interface TurnRequest {
  prompt: string;
  /** The thread to continue. */
  resume?: string;
  model?: string;
  reasoningEffort?: string;
  /** How many subagents may run at once. None by default. */
  subagents?: number;
  /** JSON Schema for the last message. The provider is asked to follow it, and nothing here checks that it did. */
  answerSchema?: object;
  /** Secret-looking variables that the agent's commands may see. */
  passedVariables?: string[];
  /** For an agent that judges files, to which an AGENTS.md among them must be no instruction. */
  ignoresProjectInstructions?: boolean;
}

export interface Turn extends TurnRequest {
  cwd: string;
  env: Environment;
  /** Null runs commands with no sandbox. */
  access: Access | null;
  socket: SocketAddress;
  /** The workspace's temp folder: where it is on the host, and where Codex sees it. */
  temp: { host: string; inside: string };
}

/** A program that reads its prompt on stdin, calls the hook socket and prints events. */
export interface Agent {
  /** Whether it confines its own commands when it is given an `access`. */
  hasSandbox: boolean;
  /** Whether the program itself needs a login or another secret. If not, it is given none. */
  usesSecrets: boolean;
  /** What it must still reach from inside a workspace. Its commands may change none of it. */
  needs: { readable: string[]; writable: string[] };
  /** Whether it may run a wrapper, a hook or a server of the user's, outside its sandbox, when it works there. */
  startsUsersPrograms(root: string): boolean;
  launch(turn: Turn): { argv: string[]; env: Environment };
}

/** `extraSettings` come last and win, as `doctor` needs for its scripted model. */
export function codexAgent(codex: Codex, extraSettings: Record<string, Setting> = {}): Agent {
  const usesSecrets = codexUsesSecrets();
  return {
    hasSandbox: true,
    usesSecrets,
    needs: {
      readable: [codex.installation, codex.executable, realPathOf(codexSettingsFile())],
      writable: [codexHome()],
    },
    startsUsersPrograms: (root) => startsUsersPrograms(codex, root),
    launch(turn) {
      const { cwd, answerSchema } = turn;
      const supplies = openSupplies(turn.temp);
      const ambient = codexEnvironment(turn, usesSecrets);
      const { access, env } = turn.access
        ? separateSearchPaths(codex, { access: turn.access, env: ambient, cwd }, supplies)
        : { access: null, env: ambient };
      const settings = {
        ...UNATTENDED,
        ...(access && sandboxSettings(access, cwd)),
        ...hookSettings(turn.socket, hookGuardKeys(codexHome())),
        "shell_environment_policy.ignore_default_excludes": true,
        ...hidingVariables([TOKEN_VARIABLE, "GIT_DIR", ...secretNames(env, turn.passedVariables)]),
        ...settingsFor(turn),
        ...extraSettings,
      };
      // A user's allow rule would run its command outside the sandbox. A resumed thread remembers none of this.
      const argv = [codex.executable, "exec", "--json", "--ignore-rules", "--skip-git-repo-check", "-C", cwd];
      if (!access) argv.push("-s", "danger-full-access");
      if (turn.model) argv.push(`--model=${turn.model}`);
      if (answerSchema) argv.push("--output-schema", supplies.add("answer-schema.json", JSON.stringify(answerSchema)));
      argv.push(...settingFlags(settings), ...(turn.resume ? ["resume", turn.resume] : []), "-");
      return { argv, env };
    },
  };
}

export function agentEnvironment({ env, socket }: Turn): Environment {
  // A proxy would otherwise capture the hook's calls.
  const direct = [env.NO_PROXY ?? env.no_proxy, "127.0.0.1"].filter(Boolean).join(",");
  // A first-level bash whose stdin is a socket takes itself for an SSH login, and runs ~/.bashrc.
  return {
    ...withoutNames(env, NEVER_PASSED),
    SHLVL: "1",
    [TOKEN_VARIABLE]: socket.token,
    NO_PROXY: direct,
    no_proxy: direct,
  };
}

function codexEnvironment(turn: Turn, usesSecrets: boolean): Environment {
  const withheld = usesSecrets ? [] : secretNames(turn.env, turn.passedVariables);
  return {
    ...agentEnvironment({ ...turn, env: withoutNames(turn.env, withheld) }),
    // Not the workspace's copy of it. The default is left unnamed, or Codex would neither create it nor trust its hooks.
    ...((turn.env.CODEX_HOME || turn.env.HOME !== process.env.HOME) && { CODEX_HOME: codexHome() }),
    // Codex holds its first request for a `git status` that only labels it, and that is slow in a fresh workspace.
    // Pointing git elsewhere spares it. The agent's commands do not get the variable.
    ...(!hasUsersPrograms(turn.cwd) && { GIT_DIR: "/dev/null" }),
  };
}

function settingsFor(turn: Turn): Record<string, Setting | undefined> {
  return {
    "agents.enabled": Boolean(turn.subagents),
    "agents.max_concurrent_threads_per_session": turn.subagents || undefined,
    model_reasoning_effort: turn.reasoningEffort,
    // Looking for instructions that are not there starts two sandboxes.
    project_doc_max_bytes: turn.ignoresProjectInstructions || !hasInstructions(turn.cwd) ? 0 : undefined,
    "skills.include_instructions": turn.ignoresProjectInstructions ? false : undefined,
    // Codex's own skills fetch, install and draw things. Without a network they only lengthen each request.
    "skills.bundled.enabled": turn.access?.network === false ? false : undefined,
  };
}
