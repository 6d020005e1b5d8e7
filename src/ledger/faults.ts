import { messageOf, Refusal } from "../documents/refusal.ts";
import { stateHome } from "./home.ts";

const DAMAGE = /^SQLITE_(?:CORRUPT|NOTADB|ERROR|IOERR_(?:SHORT_)?READ)/;

/** Whether a sound ledger would not take a write, as when it is read-only, full, or locked for too long. */
export function isRefusedWrite(error: unknown): boolean {
  const code = String((error as { code?: unknown } | null)?.code);
  return code.startsWith("SQLITE_") && !DAMAGE.test(code);
}

/** With the reason that the same trouble gets when it keeps the ledger from opening. */
export function unwritableLedger(error: unknown): Refusal {
  return new Refusal(
    "state_unreadable",
    `Cannot write to the ledger in ${stateHome()}: ${messageOf(error)}.`,
    "Check that the folder and its files are writable, that its disk has free space and that no other program holds the ledger locked. Then run the command again.",
  );
}
