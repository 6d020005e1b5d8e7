import { Refusal } from "../documents/refusal.ts";
import { Ledger } from "../ledger/ledger.ts";
import { REVIEW } from "../ledger/reviews.ts";
import { leaseHolder, OPENING, TASK, type Task } from "../ledger/tasks.ts";
import { type Repository, requireRepository } from "../repo/locate.ts";
import { RUN } from "../runs/events.ts";
import type { Invocation } from "./command.ts";

/** The ledger, after whatever a dead Governor left open has been ended. */
export async function openState(): Promise<Ledger> {
  const ledger = new Ledger();
  // Almost always nothing is open, and none of recovery is loaded.
  const kinds = new Set(ledger.openWork().map(({ kind }) => kind));
  if (kinds.has(OPENING) || kinds.has(TASK)) await (await import("../task/recover.ts")).recoverTasks(ledger);
  if (kinds.has(REVIEW)) await (await import("../review/recover.ts")).recoverReviews(ledger);
  if (kinds.has(RUN)) await (await import("../runs/recover.ts")).recoverRuns(ledger);
  return ledger;
}

/** The guardian's last act. Its pipe can close a moment before the dying supervisor's lock is free. */
export async function recoverAfter(subject: string): Promise<void> {
  const { lockWhileOpen } = await import("../task/guardian.ts");
  (await lockWhileOpen(new Ledger(), subject))?.[Symbol.dispose]();
  await openState();
}

export function repositoryFrom(invocation: Invocation): Repository {
  return requireRepository(invocation.text("repo"));
}

export function requireLease(ledger: Ledger, repository: Repository): Task {
  const task = leaseHolder(ledger, repository);
  if (task) return task;
  throw new Refusal(
    "no_lease",
    `No task holds a lease on ${repository.root}.`,
    "Run `governor status`, or `governor prepare CAPSULE` and `governor start TASK`.",
  );
}
