// The events that are worth a line: in a log, above the live view, and in a report's story.

import { declaresDependencies } from "../documents/frozen-files.ts";
import { shortHash } from "../documents/hash.ts";
import { maskSecrets } from "../documents/secrets.ts";
import { listed } from "../documents/text.ts";
import { countedAs, gateDecided } from "../gate/decisions.ts";
import { isKind, type LedgerEvent } from "../ledger/ledger.ts";
import { reviewStarted } from "../ledger/reviews.ts";
import {
  type AcceptanceResult,
  acceptanceRan,
  agentWarned,
  baselineTested,
  commandName,
  type Phase,
  phaseEntered,
  progressMade,
  type Task,
  taskStarted,
  waitDeclared,
} from "../ledger/tasks.ts";
import { failedIds } from "./activity.ts";
import { reviewMoment } from "./review.ts";
import { runMoment } from "./run.ts";
import { duration, firstLine, type Tone } from "./words.ts";

export interface Moment {
  tone: Tone;
  text: string;
  /** The live view shows it in place, so it needs no line of its own there. */
  isRoutine?: boolean;
}

const NO_NETWORK: Moment = {
  tone: "warn",
  text: "The agent has no network, so it cannot fetch a new dependency. If it must, set `network: true` at the top level of the policy.",
};

/** Takes one subject's events, or those of several in turn, in their order. */
export class Narrator {
  private followsKeptPatch = false;
  private serialReview?: string;

  momentsOf(event: LedgerEvent): Moment[] {
    const moment = taskMoment(event, this.followsKeptPatch) ?? reviewMoment(event) ?? runMoment(event);
    if (isKind(event, phaseEntered))
      this.followsKeptPatch = event.data.phase === "verifying" && event.data.attempt === 0;
    if (isKind(event, reviewStarted) && event.data.segments[0]?.kind === "serial") this.serialReview = event.subject;
    if (!moment) return [];
    const warnings = isKind(event, taskStarted) && cannotFetch(event.data) ? [NO_NETWORK] : [];
    return [{ ...moment, text: maskSecrets(this.labelOf(event) + moment.text) }, ...warnings];
  }

  /** Says which agent a line is about, where there are several. */
  private labelOf({ subject, data }: LedgerEvent): string {
    const { lane_id, segment_id } = data as { lane_id?: string | null; segment_id?: string };
    const name = lane_id ?? segment_id;
    return name && subject !== this.serialReview ? `[${name}] ` : "";
  }
}

export function acceptanceOutcome({ passed, timed_out, exit_code }: AcceptanceResult): string {
  return passed ? "passed" : timed_out ? "timed out" : `failed with exit code ${exit_code}`;
}

/** Said at the start, because the task would spend all of its attempts before its receipt could say so. */
function cannotFetch({ route, policy, capsule }: Task): boolean {
  return route === "execute" && !policy.network && capsule.deliverable_paths.some(declaresDependencies);
}

function taskMoment(event: LedgerEvent, followsKeptPatch: boolean): Moment | undefined {
  if (isKind(event, gateDecided)) {
    const { decision, reason, summary } = event.data;
    const counted = countedAs(decision);
    if (counted === "allowed") return undefined;
    return { tone: "warn", text: `${counted === "denied" ? "Refused" : "Held for the Owner"}: ${reason ?? summary}` };
  }
  if (isKind(event, taskStarted)) {
    const { result, deliverable_paths } = event.data.capsule;
    return {
      tone: "busy",
      text: `Task ${shortHash(event.subject)} in ${listed(deliverable_paths)}: ${firstLine(result)}`,
    };
  }
  if (isKind(event, phaseEntered)) {
    const { phase, attempt } = event.data;
    const isNews = phase === "agent" ? attempt > 1 || followsKeptPatch : phase === "verifying" && attempt === 0;
    return { tone: "busy", text: phaseText(phase, attempt), isRoutine: !isNews };
  }
  if (isKind(event, baselineTested) && event.data.length > 0) {
    const failed = failedIds(event.data);
    return failed.length > 0
      ? { tone: "busy", text: `Acceptance fails at the baseline (${listed(failed)}), so a pass will prove the change.` }
      : { tone: "warn", text: "Acceptance passes at the baseline, so a pass will show only that nothing broke." };
  }
  if (isKind(event, acceptanceRan)) {
    const { acceptance_id, passed, elapsed_seconds } = event.data;
    const text = `${commandName(acceptance_id)} ${acceptanceOutcome(event.data)} (${duration(elapsed_seconds * 1000)})`;
    return { tone: passed ? "good" : "bad", text };
  }
  if (isKind(event, progressMade))
    return { tone: "quiet", text: `Changed ${listed(event.data.paths)}`, isRoutine: true };
  if (isKind(event, agentWarned)) return { tone: "warn", text: `Told the agent: ${event.data.text}` };
  if (isKind(event, waitDeclared))
    return { tone: "quiet", text: `Waiting ${duration(event.data.until - event.at)} for ${event.data.reason_ref}` };
  return undefined;
}

function phaseText(phase: Phase, attempt: number): string {
  if (phase === "baseline") return "Testing the baseline";
  if (phase === "landing") return "Landing the change";
  if (attempt === 0) return "Verifying the kept patch";
  return `Attempt ${attempt}: ${phase === "agent" ? "the agent is at work" : "verifying"}`;
}
