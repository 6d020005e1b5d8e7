const DAMAGE = /^SQLITE_(?:CORRUPT|NOTADB|ERROR|IOERR_(?:SHORT_)?READ)/;

/** Whether a sound ledger would not take a write, as when it is read-only, full, or locked for too long. */
export function isRefusedWrite(error: unknown): boolean {
  const code = String((error as { code?: unknown } | null)?.code);
  return code.startsWith("SQLITE_") && !DAMAGE.test(code);
}
