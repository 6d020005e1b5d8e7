import { digest } from "../documents/hash.ts";
import { Refusal } from "../documents/refusal.ts";
import { isRefusedWrite } from "./faults.ts";
import { eventKind, type Ledger } from "./ledger.ts";

export const DEFAULT_GRANT_MS = 24 * 3600_000;
export const MAX_GRANT_MS = 30 * DEFAULT_GRANT_MS;
const MAX_GRANT_USES = 100;

/** All states after `granted` are final. */
export type GrantState = "requested" | "granted" | "consumed" | "expired" | "rejected" | "revoked" | "invalidated";

/** A question that only the Owner can answer. */
export interface Question {
  project: string;
  kind: "call" | "budget" | "route" | "review" | "delivery";
  /** What the question is about. A topic has one live grant at a time. */
  topic: unknown;
  /** All that the answer depends on, with no clock in it. When it changes, the grant is void. */
  context: unknown;
  /** The question, for a person. */
  asks: string;
}

export interface Grant {
  grant_id: string;
  project_id: string;
  kind: Question["kind"];
  state: GrantState;
  asks: string;
  context_digest: string;
  requested_at: string;
  owner_authorization_ref?: string;
  confirmation?: string;
  uses_left?: number;
  expires_at?: string;
}

export interface Approval {
  ownerAuthorizationRef: string;
  confirmation?: string;
  uses?: number;
  lifetimeMs?: number;
}

/** Subject: the topic's key, which starts the id of each of its grants. Each event holds the whole grant. */
export const grantChanged = eventKind<Grant>("grant");

/** The topic's latest grant, in whatever state. Records nothing. */
export function grantFor(ledger: Ledger, question: Question, now = Date.now()): Grant | undefined {
  const grant = ledger.latest(grantChanged, topicKey(question))?.data;
  return grant && asOf(grant, now);
}

/** Whether `useGrant` would succeed. Records nothing. */
export function isGranted(ledger: Ledger, question: Question, now = Date.now()): boolean {
  const grant = grantFor(ledger, question, now);
  return grant?.state === "granted" && grant.context_digest === digest(question.context);
}

/** Opens a request, or gives the live grant for the same question. A request confers nothing. */
export function requestGrant(ledger: Ledger, question: Question, now = Date.now()): Grant {
  return ledger.transaction(() => {
    const previous = settle(ledger, question, now);
    if (previous && isLive(previous)) return previous;
    return record(ledger, {
      grant_id: `${topicKey(question)}-${Number(previous?.grant_id.split("-")[1] ?? 0) + 1}`,
      project_id: question.project,
      kind: question.kind,
      state: "requested",
      asks: question.asks,
      context_digest: digest(question.context),
      requested_at: new Date(now).toISOString(),
    });
  });
}

/** Takes one use, atomically. Undefined when the Owner has not granted exactly this. */
export function useGrant(ledger: Ledger, question: Question, now = Date.now()): Grant | undefined {
  return ledger.transaction(() => {
    const grant = settle(ledger, question, now);
    if (grant?.state !== "granted") return undefined;
    const uses_left = (grant.uses_left ?? 1) - 1;
    return record(ledger, { ...grant, uses_left, state: uses_left > 0 ? "granted" : "consumed" });
  });
}

export function approveGrant(ledger: Ledger, id: string, approval: Approval, now = Date.now()): Grant {
  const { uses = 1, lifetimeMs = DEFAULT_GRANT_MS } = approval;
  if (!Number.isInteger(uses) || uses < 1 || uses > MAX_GRANT_USES) {
    throw new Refusal("usage", `A grant has 1 to ${MAX_GRANT_USES} uses, not ${uses}.`, "Pass another --uses.");
  }
  if (!(lifetimeMs > 0 && lifetimeMs <= MAX_GRANT_MS)) {
    throw new Refusal("usage", "A grant lasts more than no time and at most 30 days.", "Pass another --expires.");
  }
  return transition(ledger, id, ["requested"], now, (grant) => ({
    ...grant,
    state: "granted",
    owner_authorization_ref: approval.ownerAuthorizationRef,
    confirmation: approval.confirmation ?? grant.asks,
    uses_left: uses,
    expires_at: new Date(now + lifetimeMs).toISOString(),
  }));
}

export function denyGrant(ledger: Ledger, id: string, now = Date.now()): Grant {
  return transition(ledger, id, ["requested", "granted"], now, (grant) => ({ ...grant, state: "rejected" }));
}

export function revokeGrant(ledger: Ledger, id: string, now = Date.now()): Grant {
  return transition(ledger, id, ["requested", "granted"], now, (grant) => ({ ...grant, state: "revoked" }));
}

/** Newest first. */
export function listGrants(ledger: Ledger, project?: string, now = Date.now()): Grant[] {
  const versions = Map.groupBy(ledger.recent(grantChanged, { project }), ({ data }) => data.grant_id);
  return [...versions.values()].flatMap(([latest]) => (latest ? asOf(latest.data, now) : []));
}

/** Time passes without an event, so whoever sees that it has ended a grant records it, if the ledger takes writes. */
export function recordExpiries(ledger: Ledger, ids: readonly string[], now = Date.now()): void {
  // A grant that is stored as granted is always its topic's latest.
  const overdue = (id: string): Grant[] => {
    const stored = ledger.latest(grantChanged, subjectOf(id))?.data;
    return stored?.state === "granted" ? [asOf(stored, now)].filter(({ state }) => state === "expired") : [];
  };
  if (ids.flatMap(overdue).length === 0) return;
  try {
    ledger.transaction(() => {
      for (const id of ids) for (const grant of overdue(id)) record(ledger, grant);
    });
  } catch (error) {
    if (!isRefusedWrite(error)) throw error;
  }
}

export function approvalCommand(grant: Grant): string {
  return `governor grant approve ${grant.grant_id} --owner-authorization-ref REF`;
}

function transition(
  ledger: Ledger,
  id: string,
  from: GrantState[],
  now: number,
  change: (grant: Grant) => Grant,
): Grant {
  return ledger.transaction(() => {
    const stored = ledger.all(grantChanged, subjectOf(id)).findLast(({ data }) => data.grant_id === id)?.data;
    if (!stored) throw new Refusal("unknown_grant", `No grant has the id "${id}".`, "Run `governor grant list`.");
    const grant = asOf(stored, now);
    if (!from.includes(grant.state)) {
      const expected = from.join(" or ");
      throw new Refusal(
        "grant_settled",
        `Grant ${id} is ${grant.state}, not ${expected}.`,
        "Run `governor grant list`.",
      );
    }
    return record(ledger, change(grant));
  });
}

/** Records what time or a changed context has done to the topic's latest grant, and gives it. */
function settle(ledger: Ledger, question: Question, now: number): Grant | undefined {
  const stored = ledger.latest(grantChanged, topicKey(question))?.data;
  if (!stored || !isLive(stored)) return stored;
  const grant = asOf(stored, now);
  if (grant.state === "expired") return record(ledger, grant);
  return grant.context_digest === digest(question.context) ? grant : record(ledger, { ...grant, state: "invalidated" });
}

function record(ledger: Ledger, grant: Grant): Grant {
  return ledger.append(grantChanged, { project: grant.project_id, subject: subjectOf(grant.grant_id) }, grant).data;
}

function asOf(grant: Grant, now: number): Grant {
  return grant.state === "granted" && Date.parse(grant.expires_at ?? "") <= now
    ? { ...grant, state: "expired" }
    : grant;
}

function isLive({ state }: Grant): boolean {
  return state === "requested" || state === "granted";
}

function topicKey({ project, kind, topic }: Question): string {
  return digest([project, kind, topic]).slice(0, 16);
}

function subjectOf(grantId: string): string {
  return grantId.split("-")[0] ?? "";
}
