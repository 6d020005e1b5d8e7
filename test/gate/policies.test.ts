// The policies, through the compiled `hook-guard` and `gate log`.
import { beforeAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { POLICIES } from "../../src/gate/decide.ts";
import type { Scene } from "../support/scene.ts";
import { bash, edit, heard, leased, logOf, refusalOf, TOKEN, tool } from "./support.ts";

let scene: Scene;
beforeAll(async () => {
  scene = await leased({ scratch_paths: ["coverage"], gate: { allow: ["npm test", "mcp__docs__*"] } });
  symlinkSync("../README.md", join(scene.root, "src/link"));
});

const update = (path: string, body: string) =>
  tool("apply_patch", { command: `*** Begin Patch\n*** Update File: ${path}\n${body}\n*** End Patch\n` });

test.each([
  [bash("mkdir -p build coverage && touch build/a coverage/a /tmp/a"), "ALLOW"],
  [bash("echo x > src/link"), "DENY"],
  [update("src/sum.sh", "*** Move to: src/add.sh"), "ALLOW"],
  [update("src/sum.sh", "*** Move to: sum.sh"), "DENY"],
  [update("README.md", "*** Move to: src/README.md"), "DENY"],
  [tool("mcp__docs__search"), "ALLOW"],
  [tool("mcp__docs__delete_page"), "ESCALATE"],
  [tool("mcp__wiki__search"), "DENY"],
])("governance.gps2 on %j: %s", async (call, decision) => {
  expect(await heard(scene, call)).toMatchObject({ decision, verdicts: { "governance.gps2": decision } });
});

test("cvl.quality_gate refuses a key in added text, and the ledger never holds it", async () => {
  const key = `-----BEGIN RSA PRIVATE KEY-----\n${"QUJD".repeat(16)}\n-----END RSA PRIVATE KEY-----`;
  for (const call of [edit({ "src/a.sh": key }), bash(`echo ${TOKEN} > src/a.sh`)])
    expect(await heard(scene, call)).toMatchObject({ decision: "REPAIR", verdicts: { "cvl.quality_gate": "REPAIR" } });
  expect(await refusalOf(scene, update("src/sum.sh", `@@\n-${TOKEN}\n+$GH_TOKEN`))).toBeUndefined();
  await refusalOf(scene, bash(`touch ${TOKEN}`));
  await refusalOf(scene, bash(`git push https://me:${TOKEN}@localhost/app`));
  const stored = JSON.stringify(await logOf(scene)) + (await scene.governor("grant", "list")).stdout;
  expect(stored).toContain("https://me:[masked]@localhost");
  expect(stored).not.toContain(TOKEN);
});

test.each([
  [edit({ "coverage/lcov.info": "LH:100" }), "DENY"],
  [bash("echo '<testsuite/>' > build/junit.xml"), "DENY"],
  [edit({ "src/terminal-receipt.json": "{}" }), "DENY"],
  [bash("npm test > build/test-results.txt"), "ALLOW"],
  [edit({ "src/fixtures/junit.xml": "<testsuite/>" }), "ALLOW"],
  [edit({ "src/coverage/report.ts": "export {}", "src/receipt.json": "{}" }), "ALLOW"],
])("shadow.fabrication on %j: %s", async (call, decision) => {
  expect(await heard(scene, call)).toMatchObject({ decision, verdicts: { "shadow.fabrication": decision } });
});

test("warrant.cee_c1 flags a commit that cites a missing file, and lets it run", async () => {
  expect(await heard(scene, bash("git commit -am 'Follow docs/gone.md and src/sum.sh'"))).toMatchObject({
    refusal: undefined,
    reason: expect.stringContaining("cites docs/gone.md, and"),
    verdicts: { "warrant.cee_c1": "FLAG" },
  });
});

test("run.tool_allow narrows, for reads too, and cannot widen", async () => {
  const own = await leased({}, { tools: ["apply_patch", "mcp__docs__search"] });
  expect(await refusalOf(own, bash("ls"))).toContain("Bash is not among this task's tools");
  expect(await refusalOf(own, tool("mcp__docs__search"))).toContain("No list names");
  expect(await refusalOf(own, tool("spawn_agent"))).toContain("no research_fanout");
  for (const call of [edit({ "src/a.sh": "x" }), tool("update_plan")])
    expect(await refusalOf(own, call)).toBeUndefined();
});

test("the Owner's own lists and refusals stop a read, with or without a lease", async () => {
  const own = await leased({ gate: { deny: ["cat .env"], escalate: ["printenv"] } });
  const decisions = async () => {
    for (const command of ["cat .env", "printenv", "cat README.md"]) await refusalOf(own, bash(command));
    return (await logOf(own, "--limit", "3")).map(({ decision }) => decision);
  };
  expect(await decisions()).toEqual(["DENY", "ESCALATE", "ALLOW"]);
  await own.governor("close", "--owner-abort-reason", "Done.");
  expect(await decisions()).toEqual(["DENY", "ESCALATE", "ALLOW"]);
  await own.governor("grant", "deny", (await own.governor("grant", "list")).json.grants[0].grant_id);
  expect(await decisions()).toEqual(["DENY", "DENY", "ALLOW"]);
});

test("the strictest verdict wins, and all seven are recorded", async () => {
  const { decision, verdicts, refusal } = await heard(scene, edit({ "README.md": TOKEN }));
  expect(decision).toBe("DENY");
  expect(Object.keys(verdicts)).toEqual(Object.keys(POLICIES));
  expect(verdicts).toMatchObject({ "cvl.quality_gate": "REPAIR", "governance.gps2": "DENY" });
  expect(refusal).toMatch(/README.md is outside.*\nThe text for README.md holds/);
});
