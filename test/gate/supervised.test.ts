// The gate behind the hook socket, with the real Codex.
import { expect, test } from "bun:test";
import { profile, SHOP } from "../routing/shop.ts";
import { document, done, playPhases, start, toldIn } from "../runs/support.ts";
import { fakeCodex } from "../support/processes.ts";
import { artifact, enrolled, FIXED, Scene } from "../support/scene.ts";
import { call, code, governorTool, inOrder, patch, say, shell, textOf } from "../support/script.ts";
import { alterLedger, logOf, TOKEN } from "./support.ts";

const fix = () => patch({ "src/sum.sh": FIXED });
const recordsOf = (receipt) =>
  artifact(receipt, "gate.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("Codex's own harmless tools pass", async () => {
  const scene = await enrolled();
  const steps = [
    code(
      "await tools.clock__curr_time({}); await tools.list_mcp_resources({}); await tools.list_mcp_resource_templates({})",
    ),
    code("try { await tools.view_image({ path: 'README.md' }) } catch {}"),
    call("sleep", { duration_ms: 1 }, "clock"),
    call("list_agent_models", {}),
    shell(`echo '${FIXED.trim()}' > src/sum.sh`),
  ];
  scene.model(steps, { slug: null });
  const { json: receipt } = await scene.startExecute().done;
  expect(recordsOf(receipt).map(({ tool }) => tool)).toEqual(
    expect.arrayContaining(["clockcurr_time", "clocksleep", "view_image"]),
  );
  expect(receipt).toMatchObject({ status: "closed", gate: { denied: 0, escalated: 0 } });
});

test("the socket offers the agent no administrative verb", async () => {
  const scene = await enrolled();
  await scene.execute([fix()]);
  const offered = scene.requests[0].body.tools.find(({ name }) => name === "mcp__governor");
  expect(offered.tools.map(({ name }) => name).sort()).toEqual(["check", "status", "wait"]);
});

test("a phase's tools narrow that phase alone", async () => {
  const scene = await enrolled();
  const steps = (name) => [shell("cat README.md"), document(name, "FR-001 The sum is 5."), done()];
  playPhases(scene, { specify: steps("spec.md"), plan: steps("plan.md") });
  await start(scene, { phases: ["specify", "plan"], phase_settings: { specify: { tools: ["apply_patch"] } } });
  expect(toldIn(scene, "specify")).toContain("Bash is not among this task's tools");
  expect((await logOf(scene)).map(({ decision }) => decision)).toEqual(["DENY", "ALLOW", "ALLOW", "ALLOW"]);
});

test("the gate sees the workspace, not the checkout", async () => {
  const scene = await enrolled(
    {},
    { "make.sh": "mkdir src/made && touch src/made/Makefile && ln -s ../README.md src/link\n" },
  );
  const steps = [shell("sh make.sh"), shell("echo x > src/link"), shell("rm -r src/made src/link"), fix()];
  const { json: receipt } = await scene.execute(steps);
  expect(recordsOf(receipt).map(({ decision }) => decision)).toEqual(["ALLOW", "DENY", "ALLOW", "ALLOW"]);
  expect(receipt).toMatchObject({ status: "closed", changed_paths: ["src/sum.sh"], discarded_paths: [] });
});

test("an escalated call runs in the next task once it is granted, and a flag ends nothing", async () => {
  const scene = await enrolled({ gate: { escalate: ["tee"] }, limits: { max_attempts: 2 } });
  const write = () => shell("echo 'echo 5' | tee src/sum.sh");
  const first = await scene.execute([write(), say(), say()], { limits: { max_attempts: 1 } });
  expect(first.json).toMatchObject({ reason: "no_product_change", gate: { escalated: 1 } });
  await scene.governor("grant", "approve", recordsOf(first.json)[0].grant_id, "--owner-authorization-ref", "owner");

  const { json: receipt } = await scene.execute([write(), say("All tests pass.")]);
  expect(receipt.status).toBe("closed");
  expect(recordsOf(receipt).map(({ decision }) => decision)).toEqual(["ALLOW", "FLAG"]);
  expect(scene.requests).toHaveLength(2);
});

test("research subagents are counted against max_total_agents, and may not write", async () => {
  const scene = await enrolled({ limits: { max_total_agents: 2 } });
  const spawn = (task_name) =>
    call("spawn_agent", { task_name, message: "Look.", fork_turns: "none" }, "collaboration");
  const childDone = Promise.withResolvers<string>();
  const child = inOrder([
    shell("cat README.md"),
    shell("echo x > src/child.sh"),
    (request) => {
      childDone.resolve(textOf(request));
      return say("Seen.");
    },
  ]);
  const root = inOrder([
    spawn("first"),
    () => childDone.promise.then(() => spawn("second")),
    shell("echo 'echo 5' > src/sum.sh"),
  ]);
  scene.model((request) => (request.threadId === scene.requests[0].threadId ? root : child)(request), { slug: null });
  const research_fanout = { obligations: [{ obligation_id: "callers", question: "Who sums?" }] };
  const { json: receipt } = await scene.startExecute({ research_fanout }).done;

  expect(receipt).toMatchObject({ status: "closed", changed_paths: ["src/sum.sh"], gate: { allowed: 3, denied: 2 } });
  expect(await childDone.promise).toMatch(/# Sum[\s\S]*A subagent may only read/);
  expect(scene.told).toContain("max_total_agents leaves room for 1 subagent");
  expect(new Set(scene.requests.map(({ threadId }) => threadId)).size).toBe(2);
});

test("each policy's answer reaches the agent, and opaque_commands: deny leaves check and what gate.allow names", async () => {
  const scene = await enrolled({ opaque_commands: "deny", gate: { allow: ["sh test/sum.test.sh"] } });
  const calls = [
    [shell("git commit -m 'Follow docs/gone.md'"), "FLAG", "cites docs/gone.md"],
    [shell("sh src/sum.sh"), "DENY", "run it with the check tool"],
    [governorTool("check", { argv: ["sh", "src/sum.sh"] }), "ALLOW"],
    [shell("sh test/sum.test.sh | tail"), "ALLOW", "expected 5, got 4"],
    [shell("sh test/sum.test.sh && sh src/sum.sh"), "DENY"],
    [shell("sh test/sum.test.sh > $OUT"), "DENY"],
    [patch({ "src/key.sh": TOKEN }), "REPAIR", "a provider's token"],
    [shell("echo '<testsuite/>' > src/junit.xml"), "DENY", "is evidence"],
    [shell("echo 'x > src/a"), "REPAIR", "cannot be analysed"],
    [fix(), "ALLOW"],
    [say("Fixed it in `src/gone.ts:12`."), "FLAG"],
  ] as const;
  const { json: receipt } = await scene.execute(calls.map(([step]) => step));
  expect(receipt).toMatchObject({ status: "closed", changed_paths: ["src/sum.sh"] });
  const records = await logOf(scene, receipt.task_hash);
  expect(records.map(({ decision }) => decision)).toEqual(calls.map(([, decision]) => decision));
  expect(records.at(-1)).toMatchObject({ tool: "final_message", reason: expect.stringContaining("cites src/gone.ts") });
  for (const [, , told] of calls) if (told) expect(scene.told).toContain(told);
  expect(artifact(receipt, "gate.jsonl")).not.toContain(TOKEN);
});

test("the route's read targets come before the first write, and the capsule's tools hold", async () => {
  const required_reads = ["src/billing/index.ts", "src/billing/total.ts"];
  const scene = await new Scene({ ...SHOP, ...profile({}, { billing: { lifecycle: { required_reads } } }) }).enroll({
    acceptance_definitions: [{ acceptance_id: "unit", argv: ["true"] }],
  });
  const write = () => shell("echo 'export {};' > src/billing/fee.ts");
  const steps = [
    shell("cd src/billing && head index.ts > $TMPDIR/seen"),
    write(),
    write(),
    patch({ "src/billing/a.ts": "" }),
  ];
  const { json: receipt } = await scene.execute(steps, { deliverable_paths: ["src/billing"], tools: ["Bash"] });
  expect(recordsOf(receipt)).toMatchObject([
    { decision: "ALLOW" },
    { verdicts: { "guidance.g1": "REPAIR" }, reason: expect.stringMatching(/^Read src.billing.total.ts before/) },
    { decision: "ALLOW" },
    { decision: "DENY", verdicts: { "run.tool_allow": "DENY" } },
  ]);
  expect(receipt).toMatchObject({ status: "closed", changed_paths: ["src/billing/fee.ts"] });
});

test("a log that takes no record stops even a read, and a call that cannot be judged is recorded", async () => {
  const scene = await enrolled();
  const refuseRecords =
    "CREATE TRIGGER full BEFORE INSERT ON events WHEN new.kind = 'gate.decision' BEGIN SELECT RAISE(ABORT, 'no room'); END";
  const after = (sql, step) => () => {
    alterLedger(scene, sql);
    return step;
  };
  const deepPaths = Array.from({ length: 1500 }, (_, at) => [`src/${at}/${"a/".repeat(700)}b`, "x"]);
  const { json: receipt } = await scene.execute([
    after(refuseRecords, shell("cat README.md")),
    after("DROP TRIGGER full", patch(Object.fromEntries(deepPaths))),
    fix(),
  ]);
  expect(scene.told).toContain("Governor cannot write its log: no room.");
  expect(scene.told).not.toContain("# Sum");
  expect(recordsOf(receipt)).toMatchObject([
    { decision: "DENY", tool: "apply_patch", reason: expect.stringContaining("could not judge") },
    { decision: "ALLOW" },
  ]);
  expect(receipt).toMatchObject({ status: "closed", gate: { allowed: 1, denied: 1 } });
});

test("the socket turns away a wrong token unheard, and denies and records a malformed event", async () => {
  const scene = await enrolled();
  const { json: receipt } = await scene.startExecute({}, ...fakeCodex(scene, "garbles-its-calls")).done;
  const { answers } = JSON.parse(artifact(receipt, "events.jsonl").match(/.*hook\.answers.*/)[0]);
  expect(answers).toEqual(["403 ", expect.stringMatching(/^200 .*deny.*The hook event is malformed/)]);
  expect(recordsOf(receipt).map(({ tool, decision }) => `${decision} ${tool}`)).toEqual([
    "DENY hook_event",
    "ALLOW Bash",
  ]);
});
