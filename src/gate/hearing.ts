// Around the decision: gathering a call's facts, and recording the ruling together with what it spends.
import type { HookAnswer } from "../codex/hooks.ts";
import { Refusal } from "../documents/refusal.ts";
import { maskSecrets } from "../documents/secrets.ts";
import { truncate } from "../documents/text.ts";
import { approvalCommand, type Grant, type Question, requestGrant, useGrant } from "../ledger/grants.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Repository } from "../repo/locate.ts";
import type { Authority, Case, Target } from "./case.ts";
import { decide, type Ruling } from "./decide.ts";
import { type GateRecord, gateDecided, letsRun, strictest, type Verdict } from "./decisions.ts";
import { historyOf, remember, type Seat } from "./history.ts";
import { type Intent, isOpaqueOnlyBy, type Surroundings } from "./intent.ts";
import { ALLOWED_COMMANDS, startsExactly } from "./lists.ts";
import { questionForOwner } from "./policies/governance.ts";
import { questionAbout } from "./question.ts";
import type { Write } from "./shell/analysis.ts";
import { type Ground, targetsOf } from "./targets.ts";

const LONGEST_SUMMARY = 500;
const MOST_RECORDED_PATHS = 50;

/** Where a call is judged: one project, or what lies outside all of them. */
export interface Court extends Surroundings {
  repository: Repository | undefined;
  authority: Authority;
  ground: Ground;
  seat?: Seat;
}

/** One call before one court. */
export interface Hearing {
  court: Court;
  facts: Case;
  question: Question;
}

/** `writes` are those of the call's that fall to this court. Records nothing. */
export function openHearing(ledger: Ledger, court: Court, intent: Intent, writes: Write[] = intent.writes): Hearing {
  const { authority, ground, seat } = court;
  const targets = targetsOf(intent, writes, ground);
  const question = questionAbout(intent, targets, { ...court, root: ground.root });
  const allowed = [...ALLOWED_COMMANDS, ...(authority.policy?.gate.allow ?? [])];
  const vouchedFor = isOpaqueOnlyBy(intent, court, (argv) => allowed.some((entry) => startsExactly(entry, argv)));
  const history = historyOf(ledger, question, seat);
  return { court, question, facts: { intent, authority, targets, vouchedFor, history } };
}

/** Decides and records in one transaction, so that two calls at once cannot both take a last use or a last place. */
export function settle(ledger: Ledger, hearings: Hearing[]): HookAnswer {
  return ledger.transaction(() => {
    const ruled = hearings.map((hearing) => ({ hearing, ruling: decide(hearing.facts) }));
    const overall = strictest(ruled.map(({ ruling }) => ruling));
    return answerOf(strictest(ruled.map(({ hearing, ruling }) => enter(ledger, hearing, ruling, overall))));
  });
}

export function answerOf(verdict: Verdict): HookAnswer {
  return letsRun(verdict) ? { note: verdict.reason } : { refusal: verdict.reason };
}

/** What an agent does where Governor does not govern is its user's private business, unless it is refused. */
export function isRecorded(authority: Authority, verdict: Verdict): boolean {
  return authority.kind !== "ungoverned" || !letsRun(verdict);
}

export function recordOf(intent: Intent, ruling: Ruling, laneId: string | null, targets: Target[] = []): GateRecord {
  const refused = targets.filter(({ forbidden }) => forbidden && forbidden !== "protected");
  return {
    decision: ruling.decision,
    lane_id: laneId,
    tool: truncate(maskSecrets(intent.call.tool), LONGEST_SUMMARY),
    summary: truncate(maskSecrets(intent.summary), LONGEST_SUMMARY),
    reason: ruling.reason ?? null,
    refused_paths: refused.slice(0, MOST_RECORDED_PATHS).map(({ path }) => maskSecrets(path)),
    effect: intent.effect,
    verdicts: Object.fromEntries(ruling.verdicts.map(({ policy, decision }) => [policy, decision])),
  };
}

/** A grant is asked for only when nothing else refuses the call, and spent only when the call goes ahead. */
function enter(ledger: Ledger, { court, facts, question }: Hearing, ruling: Ruling, overall: Verdict): Verdict {
  const runs = letsRun(overall);
  const asks = overall.decision === "ESCALATE" && ruling.decision === "ESCALATE";
  const request = asks ? requestGrant(ledger, question) : undefined;
  const grant = runs && questionForOwner(facts) ? spend(ledger, question) : request;
  const reason = ruling.reason && maskSecrets(request ? `${ruling.reason}\n${askingAdvice(request)}` : ruling.reason);
  const told = { ...ruling, reason };
  if (court.seat) remember(ledger, court.seat, facts, ruling, runs);
  if (isRecorded(court.authority, ruling)) {
    const address = { project: question.project, subject: court.seat?.task.task_hash ?? question.project };
    const record = recordOf(facts.intent, told, court.seat?.laneId ?? null, facts.targets);
    record.grant_id = grant?.grant_id;
    record.ran_code = (runs && facts.intent.runsCode) || undefined;
    ledger.append(gateDecided, address, record);
  }
  return told;
}

function spend(ledger: Ledger, question: Question): Grant {
  const grant = useGrant(ledger, question);
  if (grant) return grant;
  throw new Refusal("grant_settled", "Its grant expired while it was being judged.", "Make the call again.");
}

function askingAdvice(grant: Grant): string {
  return `It has not run. Go on without it, and tell the Owner that \`${approvalCommand(grant)}\` would let this exact call through.`;
}
