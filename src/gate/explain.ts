import { join } from "node:path";
import type { ToolCall } from "../codex/hooks.ts";
import { maskSecrets } from "../documents/secrets.ts";
import { writeRules } from "../documents/write-rules.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { leaseHolder } from "../ledger/tasks.ts";
import { statOf } from "../process/files.ts";
import { findRepository } from "../repo/locate.ts";
import { decide, type Ruling } from "./decide.ts";
import { byStrictness, type Decision, strictest, type Verdict } from "./decisions.ts";
import { fallbackRuling } from "./fallback.ts";
import { taskCourt } from "./gate.ts";
import { type Court, type Hearing, openHearing } from "./hearing.ts";
import { type Intent, readIntent } from "./intent.ts";
import { hearingsFor, hostSurroundings, venueAt } from "./interactive.ts";

export interface Explanation {
  decision: Decision;
  effect: Intent["effect"];
  /** What it is seen to change: relative inside the repository, absolute outside. */
  paths: string[];
  reason: string | null;
  verdicts: { policy: string; decision: Decision; reason: string | null }[];
}

/** What the gate would say to a call now. While `execute` runs, it answers for that task's agent. Records nothing. */
export function explainCall(ledger: Ledger, call: ToolCall): Explanation {
  const { intent, hearings, rulings } = hear(ledger, call);
  const shown = ({ decision, reason }: Verdict): Pick<Explanation, "decision" | "reason"> => ({
    decision,
    reason: reason === undefined ? null : maskSecrets(reason),
  });
  return {
    ...shown(strictest(rulings)),
    effect: intent.effect,
    paths: [...new Set(hearings.flatMap(({ facts }) => facts.targets.map(({ path }) => path)))],
    verdicts: rulings[0]?.verdicts.map((verdict) => ({ policy: verdict.policy, ...shown(verdict) })) ?? [],
  };
}

/** The rulings come strictest first. */
function hear(ledger: Ledger, call: ToolCall): { intent: Intent; hearings: Hearing[]; rulings: Ruling[] } {
  let court: Court | undefined;
  let intent: Intent | undefined;
  try {
    court = supervisedCourt(ledger, call.cwd);
    intent = readIntent(call, court ?? hostSurroundings());
    const hearings = court ? [openHearing(ledger, court, intent)] : hearingsFor(ledger, intent);
    return { intent, hearings, rulings: byStrictness(hearings.map(({ facts }) => decide(facts))) };
  } catch (error) {
    const fallback = fallbackRuling((court ?? venueAt(ledger, call.cwd)).authority, { error, call, intent });
    return { intent: fallback.intent, hearings: [], rulings: [fallback.ruling] };
  }
}

function supervisedCourt(ledger: Ledger, cwd: string): Court | undefined {
  const repository = findRepository(cwd);
  const task = repository && leaseHolder(ledger, repository);
  if (task?.route !== "execute") return undefined;
  const { root } = task.repository;
  const view = { root, temp: "/tmp", locate: (path: string) => statOf(join(root, path)) && join(root, path) };
  return taskCourt({ ledger, task, rules: writeRules(task.policy, task.capsule), view, laneId: null });
}
