import { shortHash } from "../../documents/hash.ts";
import { printable, truncate } from "../../documents/text.ts";
import { type Receipt, receiptIssued } from "../../receipts/receipt.ts";
import type { TaskReceipt } from "../../task/receipt.ts";
import type { Invocation, Outcome } from "../command.ts";
import { openState } from "../state.ts";
import { listedProject } from "./listed-project.ts";

const DEFAULT_LIMIT = 50;

export async function list(invocation: Invocation): Promise<Outcome> {
  const limit = invocation.count("limit") ?? DEFAULT_LIMIT;
  const project = listedProject(invocation);
  const found = (await openState()).recent(receiptIssued, { project, limit: limit + 1 });
  const receipts = found.slice(0, limit).map(({ subject, data }) => {
    const { schema_version, status, reason, ended_at, output_dir, result, message } = data as Receipt & {
      result?: string;
    };
    return {
      task_hash: subject,
      kind: schema_version.split("-")[1],
      status,
      reason,
      ended_at,
      summary: truncate(result ?? message, 200),
      output_dir,
    };
  });
  const more = found.length > limit;
  const width = Math.max(0, ...receipts.map(({ status }) => status.length));
  const lines = receipts.map(
    ({ task_hash, ended_at, status, summary }) =>
      `${shortHash(task_hash)}  ${ended_at.slice(0, 16).replace("T", " ")}  ${status.padEnd(width)}  ${truncate(printable(summary), 60)}`,
  );
  return {
    body: { receipts, more },
    view: () => [...lines, ...(more ? ["There are more: raise --limit."] : [])].join("\n") || "No receipts yet.",
  };
}

export async function show(invocation: Invocation): Promise<Outcome> {
  const ledger = await openState();
  const subject = ledger.resolve(
    receiptIssued,
    invocation.operand(),
    "task",
    "Run `governor receipt list`. A task that is still running has no receipt yet.",
  );
  const receipt = ledger.latest(receiptIssued, subject)?.data as TaskReceipt;
  return { body: receipt, view: async () => (await import("../../report/summary.ts")).receiptSummary(receipt) };
}
