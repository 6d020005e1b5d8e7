import { expect, test } from "bun:test";
import { receiptSummary } from "../../src/report/summary.ts";
import { Screen } from "../../src/report/terminal/screen.ts";
import { answer, FINDING, ReviewScene, SEGMENTS, TERMS } from "../review/support.ts";
import { FIXED, POLICY, until, WORKSPACE } from "../support/scene.ts";
import { patch, silence } from "../support/script.ts";
import { serving } from "./serving.ts";
import { onTerminal } from "./terminal.ts";

const PLAIN = new Screen(100, false);

test("findings start with path:line, in the summary and the report", async () => {
  const scene = new ReviewScene();
  const { json, stderr } = await scene.review([answer({ findings: [{ ...FINDING, trigger: "\x1b[2J<b>" }] })]);
  expect(stderr).toContain("Review of specs/billing.md, wave 1");
  expect(stderr).toMatch(/\d Needs a targeted revision\n/);
  expect(stderr).not.toContain("[serial]");
  expect(receiptSummary(json, PLAIN)).toStartWith(
    "! Needs a targeted revision\n  One rule is missing.\n\nspecs/billing.md:3: important: Rounding has no rule [F1]\n  When    \\u001b[2J<b>\n",
  );
  const { stdout } = await scene.governor("report", json.review_id.slice(0, 12), "--output", "-");
  expect(stdout).toContain("<code>specs/billing.md:3</code>");
  expect(stdout).toContain("\\u001b[2J&lt;b&gt;");
});

test("a segment or a lane that is named serial keeps its label", async () => {
  const scene = await new ReviewScene().enroll();
  scene.panel();
  const review_scopes = [{ ...SEGMENTS[0], scope_id: "serial" }, ...SEGMENTS.slice(1)];
  expect((await scene.startReview({ review_scopes }).done).stderr).toContain("[serial] Needs a targeted revision");

  const lanes = [
    { lane_id: "serial", deliverable_paths: ["src"], acceptance_ids: ["unit"] },
    { lane_id: "other", deliverable_paths: ["specs"], acceptance_ids: ["unit"] },
  ];
  const capsule = { lanes, deliverable_paths: ["src", "specs"], limits: { max_attempts: 1, max_parallel_agents: 1 } };
  expect((await scene.execute([patch({ "README.md": "x" })], capsule)).stderr).toContain("[serial] Refused");
});

test("a key in a review's objective is masked on the dashboard and in its report", async () => {
  const key = `ghp_${"a1".repeat(18)}`;
  const scene = new ReviewScene();
  scene.model([silence]);
  using server = await serving(scene);
  const { child, done } = scene.startReview({ objective: `Judge ${key} now` });
  await until(() => scene.requests.length);
  const dashboard = await (await server.get("/")).text();
  child.kill("SIGINT");
  const { stdout: report } = await scene.governor("report", (await done).json.review_id, "--output", "-");
  for (const page of [dashboard, report]) {
    expect(page).toContain("Judge [masked");
    expect(page).not.toContain(key);
  }
});

test("a review at work shows each segment, on its terminal and on the dashboard", async () => {
  const scene = new ReviewScene();
  scene.panel({ money: [silence] });
  using server = await serving(scene);
  const args = ["review-spec", scene.contract({ review_scopes: SEGMENTS }), "--workspace", WORKSPACE];
  const { child, screen, done } = onTerminal(scene, args);
  await until(() =>
    /Reviewing specs\/billing.md\n +money +no call yet\n +security +targeted revision required/.test(screen()),
  );
  const dashboard = await (await server.get("/")).text();
  expect(dashboard).toContain("Reviewing specs/billing.md");
  expect(await (await server.get(dashboard.match(/\/report\/\w+/)[0])).text()).toContain(
    "<h1>Review of specs/billing.md</h1>",
  );
  child.kill("SIGINT");
  await done;
});

test("an owed review waits for the Owner once, with the command that is due", async () => {
  const scene = await new ReviewScene().enroll();
  const post_close_review = { ...TERMS, candidate_path: "specs/billing.md" };
  await scene.execute([patch({ "src/sum.sh": FIXED })], { post_close_review });
  const pending = async () => (await scene.governor("status")).json.pending.map(({ next_action }) => next_action);
  const commands = await pending();
  expect(commands).toEqual([expect.stringContaining("governor authorize-task-review")]);
  await scene.governor(...commands[0].split(" ").slice(1));
  expect(await pending()).toEqual([expect.stringContaining("governor review-task")]);
});

test("a migration's receipt has a summary and a report too", async () => {
  const scene = await new ReviewScene().enroll();
  const flags = [
    "--expected-policy-hash",
    (await scene.governor("status")).json.policy_hash,
    "--owner-authorization-ref",
    "me",
  ];
  const { json } = await scene.governor(
    "migrate-policy",
    scene.document({ ...POLICY, allowed_paths: ["src"] }),
    ...flags,
  );
  expect(receiptSummary(json, PLAIN)).toStartWith("• Policy migrated\n  The policy of");
  expect((await scene.governor("report", "--output", "-")).stdout).toContain("<h1>Policy migrated</h1>");
});
