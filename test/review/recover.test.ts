import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../src/process/files.ts";
import { processTable } from "../../src/process/table.ts";
import { receiptIssued } from "../../src/receipts/receipt.ts";
import { reviewsOf } from "../../src/review/status.ts";
import { artifact, until } from "../support/scene.ts";
import { say, shell, silence } from "../support/script.ts";
import { ANSWER, answer, FINDING, ReviewScene, SEGMENTS, segmentOf, unfinished } from "./support.ts";

/** Kills Governor once the reviewer has written this message, and gives the guardian's receipt. */
function crashAfter(scene: ReviewScene, message) {
  scene.model([shell("cat README.md"), unfinished(message)]);
  return crashOnMessageIn(scene, "events.jsonl");
}

async function crashOnMessageIn(scene: ReviewScene, eventsFile: string, changes = {}) {
  const folder = join(scene.folder, "out");
  const { child } = scene.startReview(changes, "--output-dir", folder);
  await until(() => readIfPresent(join(folder, eventsFile))?.includes("agent_message"));
  child.kill("SIGKILL");
  return JSON.parse(await until(() => readIfPresent(join(folder, "terminal-receipt.json")) ?? ""));
}

const recover = (scene: ReviewScene, changes = {}) =>
  scene.governor("recover-review", scene.contract(changes), "--output-dir", join(scene.folder, "out"));

test("after a crash the guardian writes the receipt, and the wave goes on in the same thread", async () => {
  const scene = new ReviewScene();
  const lost = await crashAfter(scene, say("Thinking."));
  expect(lost).toMatchObject({ status: "stopped", reason: "supervisor_lost", survivors: 0 });
  expect((await recover(scene)).json.error).toContain("not one JSON object");
  const { json } = await scene.review([answer()]);
  expect(json).toMatchObject({ status: "complete", wave: 1, segments: [{ thread_id: lost.segments[0].thread_id }] });
});

test("a review that is killed before admission gets its receipt too, and spends no wave", async () => {
  const scene = new ReviewScene();
  const folder = join(scene.folder, "out");
  // Admission waits for Codex to give its version. This one does so only by dying with its reader.
  const codex = scene.program("slow-codex", '#!/bin/sh\ntouch "$0.asked"\nwhile echo; do sleep 0.05; done\n');
  const { child } = scene.startReview({}, "--output-dir", folder, "--codex", codex);
  await until(() => scene.has(`${codex}.asked`));
  child.kill("SIGKILL");
  const lost = JSON.parse(await until(() => readIfPresent(join(folder, "terminal-receipt.json")) ?? ""));
  expect(lost).toMatchObject({ status: "stopped", reason: "supervisor_lost", wave: null });
  expect((await scene.review([answer()])).json).toMatchObject({ status: "complete", wave: 1 });
  expect([scene.ledger().recent(receiptIssued).length, scene.ledger().openWork()]).toEqual([2, []]);
});

test("when the guardian dies too the next command recovers, even if Codex has lost the thread", async () => {
  const scene = new ReviewScene();
  scene.model([silence]);
  const { child, done } = scene.startReview();
  await until(() => scene.requests.length === 1);
  // Of Governor's children, only the guardian is given this variable.
  for (const each of processTable.list().filter(({ parent }) => parent === child.pid))
    if (processTable.environmentHolds(each.pid, "GOVERNOR_HOME=")) processTable.signal(each, "SIGKILL");
  child.kill("SIGKILL");
  await done;
  const ledger = scene.ledger();
  expect(reviewsOf(ledger).reviews).toMatchObject([{ status: "running" }]);

  rmSync(join(scene.codexHome, "sessions"), { recursive: true });
  expect((await scene.review([answer()])).json).toMatchObject({ status: "complete", wave: 1 });
  expect(ledger.recent(receiptIssued).map(({ data }) => data.reason)).toEqual(["reviewed", "supervisor_lost"]);
  expect([ledger.openWork("review"), readdirSync(join(scene.state, "work"))]).toEqual([[], []]);
});

test("recover-review takes the written answer with no model, rewrites nothing and ends the wave", async () => {
  const scene = new ReviewScene();
  const lost = await crashAfter(scene, answer());
  const contents = () => [...Object.keys(lost.artifacts), "terminal-receipt.json"].map((name) => artifact(lost, name));
  const before = contents();
  scene.model([]);
  const { json, exitCode } = await recover(scene);
  expect(json).toMatchObject({ status: "recovered", review: ANSWER, segments: [{ outcome: "recovered" }] });
  expect([exitCode, scene.requests, contents()]).toEqual([0, [], before]);
  expect(JSON.parse(artifact(lost, "review-recovery-receipt.json"))).toEqual(json);
  expect((await recover(scene)).json).toEqual(json);
  expect(reviewsOf(scene.ledger()).reviews).toMatchObject([{ status: "recovered", verdict: ANSWER.verdict }]);
  expect((await scene.governor("forecast", "list")).json.forecasts).toHaveLength(1);
  expect((await scene.review([answer()])).json.reason).toBe("budget_exhausted");
});

test("recover-review puts a join's written answer together with the segments' checkpoints", async () => {
  const scene = new ReviewScene();
  const segmented = { review_scopes: SEGMENTS };
  const joined = {
    summary: "The parts disagree.",
    minority_opinions: [{ segment_id: "security", position: "Unsafe." }],
  };
  scene.panel({
    security: [answer({ verdict: "major_revision_required", findings: [{ ...FINDING, title: "No limit" }] })],
    whole: [unfinished(answer({ ...joined, findings: [] }))],
  });
  const lost = await crashOnMessageIn(scene, "events-3-whole.jsonl", segmented);
  expect(lost).toMatchObject({ reason: "supervisor_lost", review: null });
  scene.model([]);
  const { json, exitCode } = await recover(scene, segmented);
  expect(json).toMatchObject({
    status: "recovered",
    segments: [{ outcome: "answered" }, { outcome: "answered" }, { segment_id: "whole", outcome: "recovered" }],
    review: {
      ...joined,
      verdict: "major_revision_required",
      findings: [{ segment_id: "security", title: "No limit" }, { segment_id: "money" }],
    },
  });
  expect([exitCode, scene.requests]).toEqual([0, []]);
});

test("after a crash inside an independent segment, a retry resumes it and keeps the other's checkpoint", async () => {
  const scene = new ReviewScene();
  // One at a time, so money has its checkpoint when security starts.
  const segmented = { review_scopes: SEGMENTS, max_parallel_agents: 1 };
  scene.panel({ security: [unfinished(answer())] });
  const lost = await crashOnMessageIn(scene, "events-2-security.jsonl", segmented);
  expect(lost).toMatchObject({ status: "stopped", reason: "supervisor_lost", review: null, survivors: 0 });
  expect((await recover(scene, segmented)).json).toMatchObject({
    reason: "not_recoverable",
    error: "Segment whole had not written an answer.",
  });

  scene.panel();
  expect((await scene.startReview(segmented).done).json).toMatchObject({
    status: "complete",
    wave: 1,
    segments: [
      { segment_id: "money", outcome: "reused" },
      { segment_id: "security", outcome: "answered", thread_id: lost.segments[1].thread_id },
      { segment_id: "whole", outcome: "answered" },
    ],
  });
  expect(scene.requests.map(segmentOf)).toEqual(["security", "whole"]);
});

test("recover-review gives a complete review's own receipt, and adds none", async () => {
  const scene = new ReviewScene();
  const { json } = await scene.review([answer()], {}, "--output-dir", join(scene.folder, "out"));
  expect(await recover(scene)).toMatchObject({ exitCode: 0, json });
  expect(scene.ledger().recent(receiptIssued)).toHaveLength(1);
});

test("recover-review refuses another contract, changed context, edited events and a superseded run", async () => {
  const scene = new ReviewScene();
  const lost = await crashAfter(scene, answer());
  const refusal = async (changes = {}) => {
    const { json, exitCode } = await recover(scene, changes);
    expect([json.reason, exitCode]).toEqual(["not_recoverable", 2]);
    return json.error;
  };
  expect(await refusal({ review_scope_id: "other" })).toContain("another campaign");
  expect(await refusal({ objective: "Other" })).toContain("objectives");
  appendFileSync(join(scene.root, "README.md"), "More\n");
  expect(await refusal()).toContain("README.md");
  scene.git("checkout", "README.md");

  const events = artifact(lost, "events.jsonl");
  writeFileSync(join(lost.output_dir, "events.jsonl"), events.replace(ANSWER.verdict, "accepted_for_owner_review"));
  expect(await refusal()).toContain("events.jsonl");
  writeFileSync(join(lost.output_dir, "events.jsonl"), events);

  await scene.review([answer({ verdict: "major_revision_required" })]);
  expect(await refusal()).toContain("A later run");
  expect(existsSync(join(lost.output_dir, "review-recovery-receipt.json"))).toBe(false);
});
