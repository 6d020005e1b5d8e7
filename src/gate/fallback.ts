// What the gate says when a hearing fails: the call is past a limit, the state is damaged, or the log cannot be written.
import type { HookAnswer, ToolCall } from "../codex/hooks.ts";
import { messageOf, Refusal } from "../documents/refusal.ts";
import { maskSecrets } from "../documents/secrets.ts";
import { isRefusedWrite } from "../ledger/faults.ts";
import type { Address, Ledger } from "../ledger/ledger.ts";
import { type Authority, NO_HISTORY } from "./case.ts";
import { decide, type Ruling } from "./decide.ts";
import { gateDecided } from "./decisions.ts";
import { answerOf, isRecorded, recordOf } from "./hearing.ts";
import { type Intent, isPlainRead, unreadIntent } from "./intent.ts";

interface Mishap {
  error: unknown;
  call: ToolCall;
  /** Undefined when the failure came before the call was read. */
  intent: Intent | undefined;
}

/** As much as is still known of where a call was made. */
export interface Venue {
  authority: Authority;
  address: Address;
  laneId: string | null;
}

/** Records the fallback ruling. Only a ledger that is itself damaged lets a read go unrecorded. Never throws. */
export function answerMishap(ledger: Ledger | undefined, venue: Venue, mishap: Mishap): HookAnswer {
  if (isRefusedWrite(mishap.error)) return withoutLog(mishap.error);
  const { authority, address, laneId } = venue;
  const { intent, ruling } = fallbackRuling(authority, mishap);
  try {
    if (isRecorded(authority, ruling)) ledger?.append(gateDecided, address, recordOf(intent, ruling, laneId));
  } catch (error) {
    if (isRefusedWrite(error)) return withoutLog(error);
  }
  return answerOf(ruling);
}

/** A plain read is judged by what is still known, and all else is denied. */
export function fallbackRuling(authority: Authority, mishap: Mishap): { intent: Intent; ruling: Ruling } {
  const { error, call, intent = unreadIntent(call) } = mishap;
  if (isPlainRead(intent) && intent.role !== "spawn") {
    const ruling = decide({ intent, authority, targets: [], vouchedFor: false, history: NO_HISTORY });
    return { intent, ruling: { ...ruling, reason: ruling.reason && maskSecrets(ruling.reason) } };
  }
  const next = error instanceof Refusal ? error.nextAction : "Tell the Owner to run `governor doctor`.";
  const reason = maskSecrets(`Governor could not judge this call: ${sentence(error)} ${next}`);
  return { intent, ruling: { decision: "DENY", reason, verdicts: [] } };
}

function withoutLog(error: unknown): HookAnswer {
  return {
    refusal: `Governor cannot write its log: ${sentence(error)} No call runs unrecorded, not even a read. Try once more, then tell the Owner to check that Governor's state is writable, has free space and is not locked.`,
  };
}

function sentence(error: unknown): string {
  return messageOf(error).replace(/\.?$/, ".");
}
