import { LITTER } from "../documents/frozen-files.ts";
import { parentFolders, pathScope } from "../documents/path-scope.ts";
import type { Policy } from "../documents/policy.ts";
import { listed } from "../documents/text.ts";
import { type AcceptanceResult, acceptanceRan, commandName, protectionsSeen, type Task } from "../ledger/tasks.ts";
import type { Layer } from "../repo/checkout.ts";
import type { Change, Tree } from "../repo/tree.ts";
import { homeAdvice } from "../workspace/home-advice.ts";
import { type AcceptanceRun, runAcceptance } from "./acceptance.ts";
import { acceptanceOf, pinViolation } from "./admit.ts";
import type { Candidate } from "./candidate.ts";
import type { TaskContext } from "./context.ts";
import { type Ending, notAccepted, type Reason, stopped } from "./ending.ts";
import { conflict, type LandingStep, landingSteps } from "./land.ts";

export const MAX_RUNS = 5;

/** Why work is not accepted. With `feedback`, the agent can mend it in another attempt. */
export interface Objection {
  ending: Ending;
  feedback?: string;
}

export type Verdict = { acceptance: AcceptanceResult[] } & (
  | { objection: Objection }
  | { objection?: undefined; tree: Tree; base: Tree; steps: LandingStep[] }
);

/** Proves the checkout as it is now, with the candidate over it. */
export async function verifyCandidate(
  context: TaskContext,
  baseline: Tree,
  candidate: Candidate,
  attempt: number,
): Promise<Verdict> {
  const { checkout, task } = context;
  for (let run = 1; ; run++) {
    // Taken first: an edit that the tests had missed would otherwise be in both snapshots, and pass for tested.
    const before = await checkout.snapshot();
    const verdict = await judgeLayer(context, candidate.layer, attempt);
    const steps = landingSteps(task.repository.root, candidate.changes);
    const after = await checkout.snapshot();
    const conflicts = collisions(await baseline.changesTo(after), candidate.changes);
    if (conflicts.length > 0) return { ...verdict, objection: { ending: conflict(task, conflicts) } };

    const moved = await movedPaths(task.policy, before, after);
    if (moved.length > 0 && run === MAX_RUNS) return { ...verdict, objection: { ending: restless(moved) } };
    if (moved.length > 0) continue;
    if (verdict.objection) return { ...verdict, objection: verdict.objection };
    return { acceptance: verdict.acceptance, tree: await after.with(candidate.changes), base: after, steps };
  }
}

/** What differs between two states of the checkout, scratch aside. */
export async function movedPaths(policy: Policy, before: Tree, after: Tree): Promise<string[]> {
  const scratch = pathScope([...policy.scratch_paths, ...LITTER]);
  return (await before.changesTo(after)).map(({ path }) => path).filter((path) => !scratch.covers(path));
}

export function restless(paths: string[]): Ending {
  const message = `The checkout changed during each of ${MAX_RUNS} verifications, last in ${listed(paths)}.`;
  return stopped(
    "checkout_conflict",
    message,
    "Stop what writes there, or have git ignore it, then verify again (under `execute`: --continue).",
  );
}

/** Checks the pins, then runs the task's acceptance on the checkout with a layer over it. */
export async function judgeLayer(
  { task, place, record }: TaskContext,
  layer: Layer,
  attempt: number,
): Promise<{ acceptance: AcceptanceResult[]; objection?: Objection }> {
  const objection = await pinObjection(task);
  if (objection) return { acceptance: [], objection };
  const run = await runAcceptance(place, {
    policy: task.policy,
    definitions: acceptanceOf(task),
    layer,
    logs: { folder: task.output_dir, prefix: `attempt-${attempt}` },
    onResult: (result) => record(acceptanceRan, result),
  });
  if (run.results.length > 0) record(protectionsSeen, { acceptance_sandbox: place.site.confinement.sandboxed });
  return { acceptance: run.results, objection: objectionTo(run, homeAdvice(place.site, run.failures)) };
}

export async function pinObjection(task: Task): Promise<Objection | undefined> {
  const violation = await pinViolation(task);
  return (
    violation && {
      ending: notAccepted(violation.reason as Reason<"verification_failed">, violation.message, violation.nextAction),
    }
  );
}

export function noProductChange(deliverables: readonly string[]): Objection {
  const message = `Nothing changed in the deliverables (${listed(deliverables)}).`;
  return { ending: notAccepted("no_product_change", message), feedback: `${message} The task needs a change there.` };
}

function objectionTo(
  { results, passed, failures, tamperedPaths }: AcceptanceRun,
  advice?: string,
): Objection | undefined {
  if (passed) return undefined;
  if (tamperedPaths.length > 0) {
    const message = `Running the work rewrote pinned acceptance files: ${listed(tamperedPaths)}.`;
    return { ending: notAccepted("acceptance_material_changed", message), feedback: message };
  }
  const failed = results.filter((result) => !result.passed);
  const names = failed.map(
    ({ acceptance_id, timed_out, exit_code }) =>
      `${commandName(acceptance_id)} (${timed_out ? "timed out" : `exit code ${exit_code}`})`,
  );
  const message = `Acceptance failed: ${listed(names)}. See ${failed[0]?.log}.`;
  return {
    ending: notAccepted("acceptance_failed", advice ? `${message} ${advice}` : message),
    feedback: failures,
  };
}

/** The Owner's paths that are the candidate's too, or that need a folder where the other needs a file. */
function collisions(owners: Change[], candidates: Change[]): string[] {
  const files = new Set(candidates.map(({ path }) => path));
  const folders = new Set(candidates.flatMap(({ path }) => parentFolders(path)));
  return owners
    .map(({ path }) => path)
    .filter((path) => files.has(path) || folders.has(path) || parentFolders(path).some((folder) => files.has(folder)));
}
