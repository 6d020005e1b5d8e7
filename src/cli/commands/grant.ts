import { printable } from "../../documents/text.ts";
import {
  approvalCommand,
  approveGrant,
  denyGrant,
  type Grant,
  listGrants,
  recordExpiries,
  revokeGrant,
} from "../../ledger/grants.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { type Invocation, type Outcome, usageError } from "../command.ts";
import { openState } from "../state.ts";
import { listedProject } from "./listed-project.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export async function list(invocation: Invocation): Promise<Outcome> {
  const ledger = await openState();
  const grants = listGrants(ledger, listedProject(invocation));
  const expired = grants.filter(({ state }) => state === "expired").map(({ grant_id }) => grant_id);
  recordExpiries(ledger, expired);
  return { body: { grants }, view: () => grants.map(describe).join("\n\n") || "No grant has been requested." };
}

export async function approve(invocation: Invocation): Promise<Outcome> {
  const approval = {
    ownerAuthorizationRef: invocation.required("owner-authorization-ref"),
    confirmation: invocation.text("confirmation"),
    uses: invocation.number("uses"),
    lifetimeMs: lifetimeFrom(invocation),
  };
  return answer(invocation, (ledger, id) => approveGrant(ledger, id, approval));
}

export async function deny(invocation: Invocation): Promise<Outcome> {
  return answer(invocation, denyGrant);
}

export async function revoke(invocation: Invocation): Promise<Outcome> {
  return answer(invocation, revokeGrant);
}

function lifetimeFrom(invocation: Invocation): number | undefined {
  const given = invocation.text("expires");
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = given.match(/^(\d+(?:\.\d+)?)([smhd])$/) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return Number(amount) * unitMs;
  throw usageError(invocation.spec, `--expires takes a time such as 90s, 30m, 24h or 7d, not "${given}".`);
}

/** A power cut must not take back what the Owner has said. */
async function answer(invocation: Invocation, change: (ledger: Ledger, id: string) => Grant): Promise<Outcome> {
  const ledger = await openState();
  const id = invocation.operand();
  // First, because the refusal of an expired grant takes back its own transaction.
  recordExpiries(ledger, [id]);
  const grant = ledger.durably(() => change(ledger, id));
  return { body: { status: grant.state, ...grant }, view: () => describe(grant) };
}

function describe(grant: Grant): string {
  const terms = grant.state === "granted" ? `, uses left: ${grant.uses_left}, until ${grant.expires_at}` : "";
  const lines = [`${grant.grant_id}  ${grant.kind}, ${grant.state}${terms}`, `  ${printable(grant.asks)}`];
  if (grant.state === "requested") lines.push(`  ${approvalCommand(grant)}`);
  return lines.join("\n");
}
