import { resolve } from "node:path";
import {
  type HookAnswer,
  type HookEvent,
  hookOutput,
  malformedEvent,
  readHookEvent,
  unreadableCall,
} from "../codex/hooks.ts";
import { Refusal } from "../documents/refusal.ts";
import { Ledger } from "../ledger/ledger.ts";
import { realPathOf } from "../process/files.ts";
import { decide } from "./decide.ts";
import { answerMishap } from "./fallback.ts";
import { type Hearing, isRecorded, settle } from "./hearing.ts";
import { type Intent, readIntent } from "./intent.ts";
import { hearingsFor, hostSurroundings, venueAt } from "./interactive.ts";

const MAX_EVENT_LENGTH = 32 * 1024 * 1024;

/** Answers one hook event of a Codex that Governor did not start. It never throws: what it cannot judge, it refuses. */
export function guardHook(input: string): object {
  return hookOutput("call", answer(input));
}

function answer(input: string): HookAnswer {
  let call = unreadableCall({ characters: input.length });
  let intent: Intent | undefined;
  let ledger: Ledger | undefined;
  try {
    const event = eventIn(input);
    if (event.type !== "call") return {};
    call = { ...event.call, cwd: realPathOf(resolve(event.call.cwd)) };
    intent = readIntent(call, hostSurroundings());
    ledger = new Ledger();
    const hearings = hearingsFor(ledger, intent);
    return hearings.every(isLeftAlone) ? {} : settle(ledger, hearings);
  } catch (error) {
    ledger ??= ledgerIfSound();
    return answerMishap(ledger, venueAt(ledger, call.cwd), { error, call, intent });
  }
}

function eventIn(input: string): HookEvent {
  if (input.length > MAX_EVENT_LENGTH)
    throw new Refusal("too_large", "The hook event is over 32 MB.", "Make a smaller call.");
  try {
    const event = readHookEvent(JSON.parse(input));
    if (event) return event;
  } catch {
    // The parser's message would quote the event.
  }
  throw malformedEvent();
}

/** Such a call leaves no record, so a ledger that takes no writes must not hold it up. */
function isLeftAlone({ facts }: Hearing): boolean {
  return facts.authority.kind === "ungoverned" && !isRecorded(facts.authority, decide(facts));
}

function ledgerIfSound(): Ledger | undefined {
  try {
    return new Ledger();
  } catch {
    return undefined;
  }
}
