import { join } from "node:path";
import type { MergeMethod } from "../../documents/run-terms.ts";
import { GitError } from "../../repo/git.ts";
import { requireAuthority } from "../authority.ts";
import { Halt, pauseIfAsked } from "../context.ts";
import { runDeliveryChanged, runNoted } from "../events.ts";
import { writeEvidence } from "../files.ts";
import { isAncestor, isMergeOf, resolve } from "../history.ts";
import type { BranchRules, PullRequest } from "./github.ts";
import { isWorthWaiting, RateLimited } from "./octokit.ts";
import { type RequiredCheck, readiness } from "./readiness.ts";
import { requireEvidence, requireOwnPull, type Shipment } from "./shipment.ts";

const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 30_000;
/** How long a repository's workflows get to report a first check, where none is required. */
const FIRST_CHECK_MS = 30_000;

/** Merges at the proven head once all is green, and gives the merged pull request. */
export async function mergePull(shipment: Shipment, published: PullRequest): Promise<PullRequest> {
  const pull = published.mergeCommit ? published : await mergeByRules(shipment, published);
  shipment.record(runDeliveryChanged, { merge_commit: pull.mergeCommit ?? undefined });
  return pull;
}

/** Takes GitHub's word for nothing: git must show the merge on the base branch. Gives that branch's tip. */
export async function provePostMerge(shipment: Shipment, pull: PullRequest, merge_commit: string): Promise<string> {
  const { run, root, remote, base, head, record } = shipment;
  const preMerge = await requireEvidence(shipment);
  requireAuthority(shipment, "fetch the merge", "read");
  const tip = await remote.fetch(base);
  const contradiction = (fact: string): Halt =>
    new Halt(
      "evidence_contradictory",
      `GitHub names ${merge_commit} as the merge, but ${fact}.`,
      `Inspect ${pull.url}`,
    );
  if (!(await isAncestor(root, merge_commit, tip))) throw contradiction(`the remote's ${base} does not hold it`);
  const isFaithful = await isMergeOf(root, merge_commit, head).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const message = `${base} moved before the merge, and git could not repeat it. ${error.message}`;
    throw new Halt("merge_unchecked", message, "Make sure that git is 2.38 or later");
  });
  if (!isFaithful) throw contradiction(`its files are not those of merging ${head}`);
  const tree = await resolve(root, `${merge_commit}^{tree}`);
  const post_merge = writeEvidence(join(run.output_dir, "post-merge.json"), {
    kind: "PostMerge",
    run_id: run.run_id,
    pull_request: pull.number,
    base_branch: base,
    head,
    merge_commit,
    tree,
    is_proven_tree: tree === (await resolve(root, `${head}^{tree}`)),
    pre_merge_sha256: preMerge.sha256,
  });
  record(runDeliveryChanged, { post_merge });
  return tip;
}

async function mergeByRules(shipment: Shipment, published: PullRequest): Promise<PullRequest> {
  const { required, ...rules } = await shipment.github.rulesOf(shipment.base);
  const method = chooseMethod(shipment, rules, published);
  let pull = await untilReady(shipment, published, required);
  for (let waits = 0; !pull.mergeCommit; waits++) {
    try {
      pull = await mergeNow(shipment, pull, method);
    } catch (error) {
      if (!(error instanceof RateLimited && isWorthWaiting(error.seconds, waits))) throw error;
      await rest(shipment, error.seconds * 1000);
      pull = await untilReady(shipment, await reread(shipment, pull), required);
    }
  }
  return pull;
}

/** A token that may bypass the branch's rules would merge against them without a word, so they are obeyed here. */
function chooseMethod(
  { run, base, mergeMethods }: Shipment,
  { forbiddenMethods, hasMergeQueue }: Omit<BranchRules, "required">,
  { url }: PullRequest,
): MergeMethod {
  const method = run.plan.merge_method ?? mergeMethods.find((each) => !forbiddenMethods.includes(each)) ?? "merge";
  if (!hasMergeQueue && !forbiddenMethods.includes(method)) return method;
  const rule = hasMergeQueue ? "require a merge queue, which Governor does not use" : `forbid the ${method} method`;
  throw new Halt("merge_forbidden", `The rules of ${base} ${rule}.`, `Merge ${url} yourself`);
}

/** Gives the pull request when it may be merged, or when someone else has merged it. */
async function untilReady(shipment: Shipment, first: PullRequest, required: RequiredCheck[]): Promise<PullRequest> {
  const { run, root, github, head, record } = shipment;
  const start = Date.now();
  const patienceMs = run.plan.merge_wait_seconds * 1000;
  const hasWorkflows = (await resolve(root, `${head}:.github/workflows`)) !== "";
  let [pull, said] = [first, ""];
  for (let delayMs = FIRST_POLL_MS; !pull.mergeCommit; delayMs = Math.min(2 * delayMs, SLOWEST_POLL_MS)) {
    const [checks, reviews] = [await github.checksOf(head), await github.reviewsOf(pull.number)];
    const waitedMs = Date.now() - start;
    const expectsChecks = hasWorkflows && waitedMs < Math.min(FIRST_CHECK_MS, patienceMs);
    const outcome = readiness({ ...pull, checks, required, reviews, expectsChecks });
    if (outcome.verdict === "ready") break;
    const text = `${pull.url} cannot be merged${outcome.verdict === "wait" ? " yet" : ""}: ${outcome.cause}.`;
    if (outcome.verdict === "block" || waitedMs >= patienceMs)
      throw new Halt(outcome.reason, text, "Settle that on GitHub");
    if (text !== said) record(runNoted, { text });
    said = text;
    await rest(shipment, Math.min(delayMs, patienceMs - waitedMs));
    requireAuthority(shipment, "wait for the merge", "read");
    pull = await reread(shipment, pull);
  }
  return pull;
}

async function mergeNow(shipment: Shipment, ready: PullRequest, method: MergeMethod): Promise<PullRequest> {
  await requireEvidence(shipment);
  requireAuthority(shipment, "merge", "read");
  shipment.record(runNoted, { text: `Merging ${ready.url}.` });
  const failure = await shipment.github.merge(ready.number, shipment.head, method);
  // Whatever the answer was, the pull request knows what happened.
  const pull = await reread(shipment, ready);
  if (pull.mergeCommit) return pull;
  throw new Halt("merge_refused", failure ?? `GitHub does not show ${pull.url} as merged.`, `See ${pull.url}`);
}

async function reread(shipment: Shipment, { number }: PullRequest): Promise<PullRequest> {
  const pull = await shipment.github.pull(number);
  requireOwnPull(shipment, pull);
  return pull;
}

async function rest(shipment: Shipment, milliseconds: number): Promise<void> {
  for (const until = Date.now() + milliseconds; Date.now() < until; pauseIfAsked(shipment))
    await Bun.sleep(Math.min(FIRST_POLL_MS, until - Date.now()));
}
