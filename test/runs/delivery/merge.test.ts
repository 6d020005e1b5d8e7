import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { sha256 } from "../../../src/documents/hash.ts";
import { checkRun, failure } from "../github-server.ts";
import { hosted, resume } from "../support.ts";

const MERGE = "PUT /pulls/1/merge";
const review = (login, state) => ({ id: 1, user: { login }, state });
const many = (make) => Array.from({ length: 120 }, (_, index) => make(`filler-${index}`));

test.concurrent("each thing that stands against a merge blocks it, also from a later page", async () => {
  const { scene, github, deliver, again } = await hosted();
  const expectBlock = (state, reason, text) => {
    expect(state).toMatchObject({ status: "Blocked", reason, message: expect.stringContaining(text) });
    expect(github.count(MERGE)).toBe(0);
  };
  github.requiredContexts = ["ci"];
  github.rules = [{ type: "required_status_checks", parameters: { required_status_checks: [{ context: "deploy" }] } }];
  const optional = many((name) => checkRun(name, "failure"));
  github.checkRuns = [...optional, checkRun("ci", "failure")];
  expectBlock(await deliver("MergeAndSync", { merge_wait_seconds: 0.3 }), "checks_failed", "checks have failed: ci.");

  github.checkRuns = [...optional, checkRun("ci", null)];
  const pending = await again();
  expectBlock(pending, "merge_not_ready", "checks are pending: ci, deploy");
  expect(pending.closeout.merge_or_publication).toBe("Pending");

  github.checkRuns = [...optional, checkRun("ci", "success")];
  github.statuses = ["success", "failure", "pending"].map((state) => ({ context: "deploy", state }));
  github.reviews = [
    ...many((name) => review(name, "APPROVED")),
    review("strict", "CHANGES_REQUESTED"),
    review("strict", "COMMENTED"),
  ];
  expectBlock(await again(), "changes_requested", "requested by strict");

  github.reviews.push(review("strict", "APPROVED"));
  github.mergeableState = "blocked";
  expectBlock(await again(), "merge_not_ready", "GitHub calls it blocked");

  github.mergeableState = "unstable";
  const { pre_merge } = pending.delivery;
  const evidence = scene.read(pre_merge.path);
  writeFileSync(pre_merge.path, "{}");
  expectBlock(await again(), "evidence_invalid", "missing or altered");

  writeFileSync(pre_merge.path, evidence);
  const { status, closeout, delivery } = await again();
  expect([status, ...Object.values(closeout)]).toEqual(Array(5).fill("Completed"));
  expect(JSON.parse(scene.read(delivery.post_merge.path))).toMatchObject({
    merge_commit: github.tip("main"),
    head: github.git("rev-parse", "main^2"),
    pre_merge_sha256: sha256(evidence),
  });
  expect(scene.git("status", "--porcelain") + scene.git("rev-parse", "HEAD").trim()).toBe(github.tip("main"));
  expect(github.pulls).toHaveLength(1);
});

test.concurrent("a head that moves at the last moment is not merged until the Owner accepts it and it is proven", async () => {
  const { scene, github, deliver, again } = await hosted();
  const base = github.tip("main");
  github.before = (call) => call === MERGE && github.commit(github.pulls[0].branch, { "src/sum.sh": "echo 6\n" });
  const state = await deliver("MergeAndSync");
  github.before = undefined;
  expect(state).toMatchObject({ reason: "evidence_stale", closeout: { final_validation: "NeedsRevalidation" } });
  const { branch } = state.delivery;
  expect((await again()).reason).toBe("evidence_stale");
  expect((await again("--accept-head", base)).reason).toBe("head_unknown");
  expect((await again("--accept-head", github.tip(branch))).reason).toBe("pre_merge_failed");
  expect(github.tip("main")).toBe(base);
  const unauthorized = await resume(scene, "--accept-head", github.tip(branch));
  expect(unauthorized).toMatchObject({
    reason: "usage",
    error: expect.stringContaining("no --owner-authorization-ref"),
  });

  const mended = github.commit(branch, { "src/sum.sh": "echo 5 # mended\n" });
  expect(await again("--accept-head", mended)).toMatchObject({
    status: "Completed",
    delivery: { pre_merge: { head: mended } },
  });
  expect(github.git("rev-parse", "main^2")).toBe(mended);
  expect((await again("--accept-head", mended)).error).toContain("this run has ended");
});

test.concurrent("a merge that git does not bear out blocks", async () => {
  const { scene, github, deliver, again } = await hosted();
  const base = github.tip("main");
  github.after = (call) => call === MERGE && github.git("update-ref", "refs/heads/main", base);
  const state = await deliver("MergeAndSync");
  expect(state).toMatchObject({ reason: "evidence_contradictory", closeout: { post_merge_actions: "Failed" } });
  github.pulls[0].merge.commit = github.commit("main", { "src/sum.sh": "echo 7\n" });
  expect((await again()).message).toContain("its files are not those of merging");
  expect(scene.git("rev-parse", "HEAD").trim()).toBe(base);
});

test.concurrent("stop ends the wait for a check, and a closed pull request is not replaced", async () => {
  const { scene, github, deliver, again } = await hosted();
  github.checkRuns = [checkRun("slow", null)];
  github.after = (call) => call.endsWith("/reviews") && scene.governor("run", "stop");
  expect((await deliver("MergeAndSync")).status).toBe("PausedByUser");
  github.pulls[0].state = "closed";
  expect((await again()).reason).toBe("pull_request_closed");
  expect(github.pulls).toHaveLength(1);
});

test.concurrent("a merge that met a rate limit is judged afresh, and one whose answer is lost still counts", async () => {
  const { github, deliver, again } = await hosted();
  github.before = (call) => {
    if (call !== MERGE) return undefined;
    github.reviews = [review("late", "CHANGES_REQUESTED")];
    return failure(403, "You have exceeded a secondary rate limit.", { "retry-after": "1" });
  };
  expect((await deliver("MergeAndSync")).reason).toBe("changes_requested");
  Object.assign(github, {
    reviews: [],
    before: undefined,
    after: (call) => call === MERGE && failure(502, "Bad Gateway"),
  });
  expect((await again()).status).toBe("Completed");
  expect(github.count(MERGE)).toBe(2);
});

test.concurrent("a method that the repository forbids is refused in GitHub's words", async () => {
  const { github, deliver } = await hosted();
  github.settings.allow_squash_merge = false;
  const { reason, message } = await deliver("MergeAndSync", { merge_method: "squash" });
  expect([reason, message]).toEqual(["merge_refused", expect.stringContaining("(405): The squash method")]);
});

test.concurrent("a check that was cancelled and then passed in a later suite does not block for ever", async () => {
  const { github, deliver, again } = await hosted();
  github.checkRuns = [checkRun("ci", "success"), checkRun("ci", "cancelled")];
  expect((await deliver("MergeAndSync")).reason).toBe("checks_failed");
  github.checkRuns.push(checkRun("ci", "success"));
  expect((await again()).status).toBe("Completed");
});

test.concurrent("a merge queue and a forbidden method are not bypassed, and the Owner's own merge completes the run", async () => {
  const { github, deliver, again } = await hosted();
  const blocked = (rule: string) => ({ reason: "merge_forbidden", message: expect.stringContaining(rule) });
  github.rules = [{ type: "merge_queue" }];
  expect(await deliver("MergeAndSync", { merge_method: "merge" })).toMatchObject(blocked("require a merge queue"));
  github.rules = [{ type: "pull_request", parameters: { allowed_merge_methods: ["squash"] } }];
  expect(await again()).toMatchObject(blocked("forbid the merge method"));
  expect(github.count(MERGE)).toBe(0);
  github.merge(github.pulls[0], "squash");
  github.log.length = 0;
  expect((await again()).status).toBe("Completed");
  expect(github.log.filter((call) => /merge|branches/.test(call))).toEqual([]);
});

test.concurrent("classic protection that wants a linear history gets no merge commit", async () => {
  const { github, deliver } = await hosted();
  github.protection = { required_linear_history: { enabled: true } };
  expect((await deliver("MergeAndSync")).status).toBe("Completed");
  expect(github.git("rev-list", "--count", "--merges", "main")).toBe("0");
});

test.concurrent("a git that cannot repeat the merge is named, and a newer one completes the run", async () => {
  const { scene, github, deliver, again } = await hosted();
  github.before = (call) => call === MERGE && github.commit("main", { "other.txt": "moved\n" });
  const old = `#!/bin/sh\ncase "$*" in *--no-messages*) exit 129;; esac\nexec "${Bun.which("git")}" "$@"\n`;
  const wrapper = scene.program("git", old);
  scene.env.PATH = `${dirname(wrapper)}:${scene.env.PATH}`;
  const state = await deliver("MergeAndSync");
  expect(state).toMatchObject({ reason: "merge_unchecked", next_action: expect.stringContaining("2.38") });
  rmSync(wrapper);
  expect((await again()).status).toBe("Completed");
});

test.concurrent("a pull request that was made a draft is not merged until it is ready again", async () => {
  const { github, deliver, again } = await hosted();
  github.after = (call) => {
    if (call === "POST /pulls") github.isDraft = true;
  };
  expect(await deliver("MergeAndSync")).toMatchObject({
    status: "Blocked",
    reason: "pull_request_draft",
    message: expect.stringContaining("it is a draft"),
  });
  expect(github.count(MERGE)).toBe(0);
  github.isDraft = false;
  expect((await again()).status).toBe("Completed");
  expect(github.pulls).toMatchObject([{ merge: { commit: github.tip("main") } }]);
});
