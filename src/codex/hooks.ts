// Codex's hooks: how they are configured and trusted, what they send, and what they take for an answer.
import { digest } from "../documents/hash.ts";
import { Refusal } from "../documents/refusal.ts";
import type { TokenUsage } from "../ledger/tasks.ts";
import type { Setting } from "./settings.ts";
import { usageFrom } from "./usage.ts";

/** One server takes the hook's calls, and lists `check`, `status` and `wait` for the model. */
export const TOOL_SERVER = "governor";
/** Never listed, so the model cannot call it. */
export const HOOK_TOOL = "hook";
export const TOKEN_VARIABLE = "GOVERNOR_HOOK_TOKEN";

const HOOK_TIMEOUT_SECONDS = 120;
/** The task's own deadlines bound a `check`. */
const TOOL_TIMEOUT_SECONDS = 86_400;

/** There is no PostToolUse: it lacks the exit code, and the event stream gives results without a second round trip. */
const HOOKED_FIELDS = {
  SessionStart: [],
  PreToolUse: ["session_id", "cwd", "tool_name", "tool_input"],
  PostModelRequest: ["thread_id", "token_usage"],
  Stop: ["last_assistant_message"],
};

export interface ToolCall {
  /** `Bash`, `apply_patch`, `mcp__SERVER__TOOL` and so on. */
  tool: string;
  input: unknown;
  /** The call's own working directory. */
  cwd: string;
  bySubagent: boolean;
}

export type HookEvent =
  | { type: "session" }
  | { type: "call"; call: ToolCall }
  | { type: "usage"; threadId: string; usage: TokenUsage | undefined }
  | { type: "finishing"; lastMessage: string };

export interface HookAnswer {
  /** Stops the call, or the finish, and tells the agent why. */
  refusal?: string;
  /** Reaches the agent while the call goes ahead. */
  note?: string;
}

export interface SocketAddress {
  url: string;
  token: string;
}

/** `replaced` are the keys of the user's handlers that the socket stands in for, for this run alone. */
export function hookSettings({ url }: SocketAddress, replaced: string[] = []): Record<string, Setting> {
  const settings: Record<string, Setting> = {
    "features.hooks": true,
    // Not `required`, which would hold up the rest of Codex's start. SessionStart waits for it, and blocks without it.
    [`mcp_servers.${TOOL_SERVER}`]: {
      url,
      bearer_token_env_var: TOKEN_VARIABLE,
      omit_tools_from: ["deferred"],
      default_tools_approval_mode: "approve",
      tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
    },
  };
  const state: Record<string, Setting> = Object.fromEntries(replaced.map((key) => [key, { enabled: false }]));
  for (const [event, fields] of Object.entries(HOOKED_FIELDS)) {
    const handler = {
      type: "mcp_tool",
      server: TOOL_SERVER,
      tool: HOOK_TOOL,
      timeout: HOOK_TIMEOUT_SECONDS,
      // By default a hook that fails lets the call run.
      onFailure: event === "PreToolUse" || event === "SessionStart" ? "block" : undefined,
      input: Object.fromEntries(["hook_event_name", ...fields].map((field) => [field, `\${${field}}`])),
    };
    settings[`hooks.${event}`] = [{ hooks: [handler] }];
    state[`/<session-flags>/config.toml:${snakeCase(event)}:0:0`] = {
      trusted_hash: trustHash(event, handler),
      enabled: true,
    };
  }
  return { ...settings, "hooks.state": state };
}

/** Codex skips a handler without a word unless this hash of it is trusted. */
export function trustHash(event: string, handler: object): string {
  return `sha256:${digest({ event_name: snakeCase(event), hooks: [handler] })}`;
}

/** Undefined for anything that is not a well-formed event. `threadId` is the caller's, where the transport gives it. */
export function readHookEvent(payload: unknown, threadId?: string): HookEvent | undefined {
  const fields = (payload ?? {}) as Record<string, unknown>;
  switch (fields.hook_event_name) {
    case "SessionStart":
      return { type: "session" };
    case "PreToolUse": {
      const { tool_name: tool, tool_input: input, cwd, session_id, agent_id } = fields;
      if (typeof tool !== "string" || typeof cwd !== "string") return undefined;
      const bySubagent = agent_id !== undefined || (threadId !== undefined && threadId !== session_id);
      return { type: "call", call: { tool, input, cwd, bySubagent } };
    }
    case "PostModelRequest":
      return { type: "usage", threadId: String(fields.thread_id), usage: usageFrom(fields.token_usage) };
    case "Stop":
      return { type: "finishing", lastMessage: String(fields.last_assistant_message ?? "") };
    default:
      return undefined;
  }
}

export function malformedEvent(): Refusal {
  return new Refusal("usage", "The hook event is malformed.", "Tell the Owner to run `governor doctor`.");
}

/** Stands in the log for an event that cannot be read. Codex starts a hook in the session's folder. */
export function unreadableCall(input: object = {}): ToolCall {
  return { tool: "hook_event", input, cwd: ".", bySubagent: false };
}

/** Any field beyond these would make Codex ignore the refusal. */
export function hookOutput(type: HookEvent["type"], { refusal, note }: HookAnswer): object {
  if (type === "finishing") return refusal ? { decision: "block", reason: refusal } : {};
  if (type !== "call" || !(refusal || note)) return {};
  const verdict = refusal
    ? { permissionDecision: "deny", permissionDecisionReason: note ? `${refusal}\n${note}` : refusal }
    : { additionalContext: note };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", ...verdict } };
}

/** The script of a `Bash` call or the text of an `apply_patch` call. */
export function commandOf({ input }: ToolCall): string | undefined {
  const command = (input as { command?: unknown } | null)?.command;
  return typeof command === "string" ? command : undefined;
}

function snakeCase(name: string): string {
  return name.replace(/(?<=.)(?=[A-Z])/g, "_").toLowerCase();
}
