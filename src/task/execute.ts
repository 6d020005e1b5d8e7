import { join } from "node:path";
import type { Agent } from "../codex/agent.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { phaseEntered, protectionsSeen, type Task } from "../ledger/tasks.ts";
import { signingKey } from "../receipts/keys.ts";
import type { Checkout } from "../repo/checkout.ts";
import { globalExcludesFile } from "../repo/ignored.ts";
import { type ConfinementWish, chooseConfinement, requireSandboxable } from "../workspace/choose.ts";
import type { Confinement } from "../workspace/workspace.ts";
import { type Known, type Proposal, requireProvable, type TaskDetails, takeLease } from "./admit.ts";
import { attemptUntilSettled, type Inspector } from "./attempts.ts";
import { baselineTestFor, mayRunBesideAgent, recordBaseline } from "./baseline.ts";
import { concludeTask } from "./conclude.ts";
import { openCheckout, type TaskContext, taskContext } from "./context.ts";
import { taskSignal } from "./deadlines.ts";
import { type Ending, endingFrom } from "./ending.ts";
import { type Guardrails, guardrailsFor } from "./guardrails.ts";
import { type KeptPatch, keptLayer, requireKeptPatch } from "./keep.ts";
import { openLanes } from "./lane.ts";
import { Opening } from "./opening.ts";
import { quotedEvidence } from "./prompt.ts";
import { isOverlayProven, trialConditions } from "./proven-overlay.ts";
import type { TaskReceipt } from "./receipt.ts";
import { closedReceipt, copyReceiptTo } from "./replay.ts";
import { salvageAndConclude } from "./salvage.ts";
import { TokenMeter } from "./tokens.ts";

export interface ExecuteRequest {
  /** Reads the capsule. What it throws becomes the receipt, with whatever it has put into `known` by then. */
  propose(known: Known): Promise<Proposal>;
  /** Asked for only when an agent is needed. */
  staff(): { agent: Agent; confinement: ConfinementWish };
  /** Its reason, an Ending, ends the task. */
  signal: AbortSignal;
  outputFolder?: string;
  /** Start from the request's last kept patch. */
  continues?: boolean;
  /** More for the prompt, a schema for the last message, and more judges of the work. */
  briefing?: string;
  answerSchema?: object;
  inspectors?: Inspector[];
}

interface Admission {
  task: Task;
  agent: Agent;
  confinement: Confinement;
  keptPatch: KeptPatch | undefined;
  guardrails: Guardrails;
}

/** One task, from its capsule to its receipt. Every way out of here leaves exactly one. */
export async function executeTask(ledger: Ledger, request: ExecuteRequest): Promise<TaskReceipt> {
  using resources = new DisposableStack();
  const opening = resources.use(new Opening(ledger, request.outputFolder));
  const { folder } = opening;

  let checkout: Checkout;
  let admission: Admission;
  try {
    const proposal = await request.propose(opening.known);
    checkout = resources.use(openCheckout(ledger, proposal.repository, folder));
    const earlier = await replay(ledger, request, proposal, checkout, opening);
    if (earlier) return opening.finish(earlier);
    admission = await admit(ledger, request, proposal, checkout, opening);
  } catch (error) {
    return opening.finish(await opening.refuse(endingFrom(error)));
  }

  const { task, confinement } = admission;
  const lifetime = resources.use(taskSignal(task, request.signal));
  const context = taskContext(ledger, task, { checkout, confinement, folder, signal: lifetime.signal });
  try {
    const ending = await carryOut(context, admission, request, lifetime.abort);
    return opening.finish(await concludeTask(ledger, task, ending));
  } catch (error) {
    lifetime.abort(error);
    return opening.finish(await salvageAndConclude(ledger, task, endingFrom(lifetime.signal.reason)));
  }
}

/** The receipt of a capsule that is closed already, if that still stands. */
async function replay(
  ledger: Ledger,
  { staff, signal, outputFolder }: ExecuteRequest,
  proposal: Proposal,
  checkout: Checkout,
  { folder, hash }: Opening,
): Promise<TaskReceipt | undefined> {
  const { repository } = proposal;
  const receipt = await closedReceipt(ledger, proposal, checkout, async () => {
    const confinement = await chooseConfinement(repository, staff().confinement, join(folder, "replay"));
    return { site: { repository, confinement, stateHome: ledger.home }, folder, owner: hash, signal };
  });
  if (receipt && outputFolder) copyReceiptTo(outputFolder, receipt, repository.root);
  return receipt;
}

/** Refuses what cannot run here or cannot be proven, and takes the lease. */
async function admit(
  ledger: Ledger,
  request: ExecuteRequest,
  proposal: Proposal,
  checkout: Checkout,
  opening: Opening,
): Promise<Admission> {
  const { repository } = proposal;
  const output_dir = opening.claimOutput();
  const keptPatch = request.continues ? requireKeptPatch(ledger, proposal) : undefined;
  const { agent, confinement: wish } = request.staff();
  if (agent.hasSandbox && wish.sandbox === "required") requireSandboxable(repository);
  const trial_conditions = trialConditions(wish);
  const isProven = isOverlayProven(ledger, repository, trial_conditions);
  const [confinement, excludes_file, guardrails] = await Promise.all([
    chooseConfinement(repository, wish, join(opening.folder, "probe"), isProven),
    globalExcludesFile(repository),
    guardrailsFor(ledger, proposal, checkout),
    requireProvable(proposal).then(() => signingKey(ledger.home)),
  ]);
  request.signal.throwIfAborted();
  const quoted = quotedEvidence(proposal);
  const toRead = new Set([...proposal.capsule.evidence_inputs.map(({ path }) => path), ...guardrails.readTargets]);
  const details: TaskDetails = {
    task_hash: opening.hash,
    route: "execute",
    output_dir,
    started_at: opening.startedAt,
    supervisor: opening.supervisor,
    excludes_file,
    trial_conditions,
    frozen_tests: [],
    read_targets: [...toRead].filter((path) => !quoted.has(path)),
  };
  const task = takeLease(ledger, guardrails.proposal, details, guardrails.onLease);
  return { task, agent, confinement, keptPatch, guardrails };
}

/** The baseline is recorded and tested beside the agent, whose writes go to the workspace, not the checkout. */
async function carryOut(
  context: TaskContext,
  admission: Admission,
  request: ExecuteRequest,
  abort: (cause: unknown) => void,
): Promise<Ending> {
  const { ledger, task, address, checkout, record } = context;
  const { agent, confinement, keptPatch, guardrails } = admission;
  record(protectionsSeen, { workspace: confinement.workspace });
  const baseline = recordBaseline(context);
  baseline.catch(abort);
  const kept = keptPatch ? await keptLayer(checkout, await baseline, keptPatch) : [];

  const baselineTest = baselineTestFor(context, abort);
  if (!mayRunBesideAgent(context)) {
    record(phaseEntered, { phase: "baseline", attempt: 0 });
    await baselineTest.run();
  }
  // Kept work is verified before any agent starts, so there is no session to wait for.
  if (kept.length > 0) void baselineTest.run();

  const meter = new TokenMeter(ledger, address, task.allowance.tokens);
  const briefing = [request.briefing, guardrails.briefing].filter(Boolean).join("\n\n");
  const { answerSchema } = request;
  // Any sooner, the test would slow Codex's start. From here on Codex mostly waits for its model.
  const crew = { context, agent, meter, baseline, briefing, answerSchema, onSession: baselineTest.run };
  const lanes = await openLanes(crew, kept);
  const ending = await attemptUntilSettled({
    crew,
    lanes,
    inspectors: [...(request.inspectors ?? []), ...guardrails.inspectors],
    baselineTest,
    keptPatch: kept.length > 0 ? keptPatch : undefined,
  });
  // Letting go of a large checkout takes the kernel a while, which the receipt can fill.
  checkout[Symbol.dispose]();
  // A failed verification is worth comparing with the baseline's. After any other ending, a test still running is stopped.
  if (ending.status !== "verification_failed") abort(ending);
  await baselineTest.settle([]).catch(() => {});
  return ending;
}
