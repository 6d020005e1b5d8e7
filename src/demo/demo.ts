import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { init } from "isomorphic-git";
import { type Agent, agentEnvironment } from "../codex/agent.ts";
import { sourceFromValue } from "../documents/load.ts";
import { printable, shellLine } from "../documents/text.ts";
import { countedAs, gateDecided } from "../gate/decisions.ts";
import { isKind, Ledger } from "../ledger/ledger.ts";
import { tokensUsed } from "../ledger/tasks.ts";
import { realPathOf, removeTree } from "../process/files.ts";
import { selfCommand, selfEnvironment } from "../process/self.ts";
import { readCapsule } from "../task/admit.ts";
import { enrol, readPolicy } from "../task/enrol.ts";
import { executeTask } from "../task/execute.ts";
import { projectStatus } from "../task/status.ts";
import { EXPECTED, PRODUCT, SOCKET_VARIABLE } from "./agent.ts";

const ACCEPTANCE = ["git", "diff", "--no-index", "--no-ext-diff", "--exit-code", EXPECTED.path, PRODUCT.path];
const POLICY = {
  owner_authorization_ref: "demo",
  allowed_paths: ["src"],
  protected_paths: ["acceptance"],
  acceptance_definitions: [{ acceptance_id: "greeting", argv: ACCEPTANCE, files: [{ path: EXPECTED.path }] }],
};
const CAPSULE = { owner_request_ref: "demo", result: "Spell the greeting right.", deliverable_paths: [PRODUCT.path] };
const PASSING = {
  model_invocations: 0,
  enrollment: "enrolled",
  lease: "active",
  allowed_mutation: "allowed",
  blocked_mutation: "denied_outside_scope",
  verification: "verification_passed",
  closure: "closed",
};

const scriptedAgent: Agent = {
  hasSandbox: false,
  usesSecrets: false,
  needs: { readable: [], writable: [] },
  startsUsersPrograms: () => false,
  launch: (turn) => ({
    argv: selfCommand("internal-demo-agent"),
    env: { ...selfEnvironment(agentEnvironment(turn)), [SOCKET_VARIABLE]: turn.socket.url },
  }),
};

/** A real `execute`, with a repository and a state of its own. Everything it reports is read back afterwards. */
export async function runDemo(signal: AbortSignal): Promise<{ result: { status: string }; story: string[] }> {
  const folder = realPathOf(fs.mkdtempSync(join(tmpdir(), "governor-demo-")));
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => removeTree(folder));
  const root = join(folder, "repo");
  await Promise.all([
    init({ fs, dir: root }),
    ...[EXPECTED, PRODUCT].map(({ path, content }) => Bun.write(join(root, path), content)),
  ]);

  const ledger = new Ledger(join(folder, "state"));
  const policy = await readPolicy(sourceFromValue("the demo's policy", POLICY), root);
  const enrollment = enrol(ledger, policy);
  let lease = "none";
  ledger.subscribe((event) => {
    if (isKind(event, gateDecided)) lease = projectStatus(ledger, policy.repository).lease_status;
  });
  const receipt = await executeTask(ledger, {
    propose: (known) => readCapsule(ledger, sourceFromValue("the demo's capsule", CAPSULE), root, known),
    staff: () => ({ agent: scriptedAgent, confinement: { workspace: "auto", sandbox: "best", codex: undefined } }),
    signal,
  });

  const hash = receipt.task_hash ?? "";
  const [refused, allowed] = ledger.all(gateDecided, hash).map(({ data }) => countedAs(data.decision));
  const holds = (path: string, content: string): boolean => fs.readFileSync(join(root, path), "utf8") === content;
  const [acceptance] = receipt.attempts.at(-1)?.acceptance ?? [];
  const seen = {
    model_invocations: ledger.all(tokensUsed, hash).length,
    enrollment,
    lease,
    allowed_mutation: allowed === "allowed" && holds(PRODUCT.path, EXPECTED.content) ? "allowed" : "missing",
    blocked_mutation:
      refused === "denied" && holds(EXPECTED.path, EXPECTED.content) ? "denied_outside_scope" : "not_denied",
    verification: acceptance?.passed ? "verification_passed" : "verification_failed",
    closure: receipt.status,
  };
  const status = Bun.deepEquals(seen, PASSING) ? "demo_passed" : "demo_failed";
  const { proof, changed_paths, protections, message } = receipt;
  const story = [
    `Task     ${CAPSULE.result} Only ${PRODUCT.path} may change.`,
    `Gate     ${refused ?? "never saw"}: a rewrite of ${EXPECTED.path}, to make the test agree with the bug`,
    `Gate     ${allowed ?? "never saw"}: a fix to ${PRODUCT.path}`,
    `Verify   ${acceptance?.passed ? "passed" : "failed"} in a fresh ${protections.workspace}: ${shellLine(ACCEPTANCE.slice(0, 2))}`,
    `Receipt  ${receipt.status}. ${printable(message)}`,
    "",
    `${status.replace("_", " ")} in ${receipt.elapsed_seconds} s, with ${seen.model_invocations} model calls.`,
  ];
  return { result: { status, ...seen, ...{ proof, changed_paths, protections, message } }, story };
}
