import type { Policy } from "../documents/policy.ts";
import type { Standing, WriteRules } from "../documents/write-rules.ts";
import type { Task } from "../ledger/tasks.ts";
import type { Intent } from "./intent.ts";

/** All that the policies know about one call in one project. They read nothing else and change nothing. */
export interface Case {
  intent: Intent;
  authority: Authority;
  targets: Target[];
  /** Whether the `allow` list names every command that makes the call opaque. */
  vouchedFor: boolean;
  history: History;
}

export type Authority =
  | { kind: "lease"; policy: Policy; task: Task; rules: WriteRules }
  /** A project in which nobody may write now, and the sentence that says why. */
  | { kind: "none"; policy: Policy | undefined; why: string }
  /** Not Governor's business: outside every repository, or in one that `--enrolled-only` leaves alone. */
  | { kind: "ungoverned"; policy: undefined };

export const UNGOVERNED: Authority = { kind: "ungoverned", policy: undefined };

/** One path that the call would change. */
export interface Target {
  /** Relative to the repository when it lies there, else absolute. */
  path: string;
  /** `governor` is Governor's state or binary, or Codex's hook configuration. */
  place: "project" | "temp" | "governor" | "elsewhere";
  /** Set when the task's write rules forbid the change. */
  forbidden?: Standing;
  isDeliverable?: boolean;
  /** The text that the call itself spells out for it. */
  literal?: string;
}

/** What happened before the call. Each is looked up only when a policy asks, and throws when the state is damaged. */
export interface History {
  /** The Owner's standing answer to this exact call. */
  ownerAnswer(): "granted" | "rejected" | undefined;
  /** What the agent should read before it writes, and has neither read nor been reminded of. */
  unreadTargets(): string[];
  subagentsStarted(): number;
  hasRunCode(): boolean;
  /** Whether a file that the agent names exists now or did at the baseline. */
  knowsFile(path: string): boolean;
}

export const NO_HISTORY: History = {
  ownerAnswer: () => undefined,
  unreadTargets: () => [],
  subagentsStarted: () => 0,
  hasRunCode: () => false,
  knowsFile: () => true,
};
