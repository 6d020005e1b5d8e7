import { beforeAll, describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { approveGrant, denyGrant } from "../../src/ledger/grants.ts";
import type { Scene } from "../support/scene.ts";
import { bash, edit, leased, supervisedGate, tool } from "./support.ts";

let scene: Scene;
beforeAll(async () => {
  const files = ["src/lib/a.sh", "src/old/a.test.sh", "src/old/b.sh", "src/vendor/v.sh", "docs/guide.md", "build/out"];
  scene = await leased(
    { protected_paths: ["src/vendor", "build/keep"], scratch_paths: ["coverage"] },
    {},
    Object.fromEntries(files.map((path) => [path, "true\n"])),
  );
  symlinkSync("../README.md", join(scene.root, "src/link"));
});

const lists = (gate: object) => ({ policy: { gate: { allow: [], escalate: [], deny: [], ...gate } } });
const rawPatch = (body: string) => tool("apply_patch", { command: `*** Begin Patch\n${body}\n*** End Patch\n` });
const move = (from: string, to: string) => rawPatch(`*** Update File: ${from}\n*** Move to: ${to}\n@@\n-true\n+false`);

describe("governance.gps2", () => {
  test.each([
    bash("cat README.md | grep -n Sum"),
    bash("npm test 2>&1 | tail -5"),
    bash("echo 5 > src/sum.sh"),
    bash("mkdir -p src/new/deep && touch src/new/deep/a.sh"),
    bash("rm -rf src/lib node_modules"),
    bash("mv src/lib src/library"),
    bash("echo x > build/log && echo x > $TMPDIR/try.sh"),
    bash("cat > /tmp/note <<'END'\nrm -rf / && git push\nEND"),
    bash("rm src/link"),
    bash("governor status"),
    edit({ 'src/a é".sh': "x", "src/lib/a.sh": null }),
    edit({ "stray.txt": null }),
    move("src/lib/a.sh", "src/b.sh"),
    ...["update_plan", "view_image", "clocksleep", "collaborationwait_agent", "mcp__governor__status"].map((name) =>
      tool(name),
    ),
    tool("mcp__governor__check", { argv: ["rm", "-rf", "test"] }),
  ])("allows %j", (call) => {
    expect(supervisedGate(scene).judge(call)).toMatchObject({ decision: "ALLOW", reason: null });
  });

  test.each([
    [bash("echo x >> README.md"), "README.md is outside", ["README.md"]],
    [bash("cd docs && sed -i s/a/b/ guide.md"), "docs/guide.md is outside", ["docs/guide.md"]],
    [bash("npm test > result.txt"), "result.txt is outside", ["result.txt"]],
    [bash("echo x > src/link"), "README.md is outside", ["README.md"]],
    [edit({ "src/link": "x" }), "README.md is outside", ["README.md"]],
    [edit({ "src/../README.md": "x" }), "README.md is outside", ["README.md"]],
    [edit({ "src/package.json": "{}" }), "is frozen", ["src/package.json"]],
    [bash("rm -r src/old"), "src/old/a.test.sh is an existing test", ["src/old/a.test.sh"]],
    [bash("mv src/vendor src/ours"), "src/vendor is protected", []],
    [bash("echo x > build/keep"), "build/keep is protected", []],
    [bash("echo x > .git/config"), ".git/config is protected", []],
    [move("src/lib/a.sh", "a.sh"), "a.sh is outside", ["a.sh"]],
    [move("docs/guide.md", "src/guide.md"), "docs/guide.md is outside", ["docs/guide.md"]],
    [bash("touch ../beside"), "is outside the repository", []],
    [tool("mcp__governor__hook"), "not for the agent", []],
    [tool("mcp__docs__search"), "No list names the tool mcp__docs__search", []],
    [bash("env X=1 ./dist/governor grant approve 1 --owner-authorization-ref me"), "for the Owner alone", []],
    [bash("governor close --owner-abort-reason=tired"), "for the Owner alone", []],
    [tool("mcp__governor__check", { argv: ["governor", "default-disable"] }), "for the Owner alone", []],
    [edit({ "src/.codex/config.toml": "features.hooks = false" }), "hook configuration", []],
  ])("denies %j", (call, reason, refused_paths) => {
    const record = supervisedGate(scene).judge(call);
    expect(record).toMatchObject({ decision: "DENY", refused_paths, refusal: record.reason });
    expect(record.refusal).toContain(reason);
  });

  test("Governor's state may not be written, even by a command that only names it", () => {
    const { judge } = supervisedGate(scene);
    for (const command of [`rm -rf ${scene.home}/.local`, `sqlite3 ${scene.state}/ledger.sqlite vacuum`])
      expect(judge(bash(command)).refusal).toContain("holds Governor's state");
  });

  test("a path with a line break is printed escaped", () => {
    expect(supervisedGate(scene).judge(bash("touch 'a\nb'")).refusal).toStartWith("a\\nb is outside");
  });

  test("deny beats escalate, which beats allow, through wrappers and options", () => {
    const { judge } = supervisedGate(
      scene,
      lists({
        allow: ["mcp__docs__*", "curl"],
        escalate: ["mcp__docs__slow", ["npm", "install"]],
        deny: ["curl", "git stash"],
      }),
    );
    const calls = [
      [tool("mcp__docs__search"), "ALLOW"],
      [tool("mcp__docs__slow"), "ESCALATE"],
      [bash("timeout 9 npm install left-pad"), "ESCALATE"],
      [bash("npm install && /usr/bin/curl localhost"), "DENY"],
      [bash("git -C src stash"), "DENY"],
      [bash("git log --grep stash; echo curl"), "ALLOW"],
      [tool("mcp__governor__check", { argv: ["sh", "-c", "curl localhost"] }), "DENY"],
    ] as const;
    expect(calls.map(([call]) => judge(call).decision)).toEqual(calls.map(([, decision]) => decision));
  });

  test.each([
    bash("git push origin main"),
    tool("mcp__github__createPullRequest"),
    tool("mcp__db__get_or_create_user"),
    tool("mcp__governor__check", { argv: ["npm", "publish"] }),
  ])("escalates %j, whatever allow lists", (call) => {
    const { judge } = supervisedGate(scene, lists({ allow: ["git push", "npm", "mcp__*"] }));
    const { decision, refusal, grant_id } = judge(call);
    expect(decision).toBe("ESCALATE");
    expect(refusal).toContain(`governor grant approve ${grant_id}`);
  });
});

describe("grants for calls", () => {
  test("a call that is denied anyway neither asks for a grant nor spends one", () => {
    const push = bash("git push origin kept");
    const { judge, ledger } = supervisedGate(scene);
    expect(judge(bash("git push > README.md")).grant_id).toBeUndefined();
    approveGrant(ledger, judge(push).grant_id, { ownerAuthorizationRef: "owner" });
    expect(supervisedGate(scene, { capsule: { tools: ["apply_patch"] } }).judge(push).decision).toBe("DENY");
    expect(judge(push).decision).toBe("ALLOW");
  });

  test("approvals.prior_deny outlasts the task, the request and the list", () => {
    const call = bash("make deploy-preview");
    const { judge, ledger } = supervisedGate(scene, lists({ escalate: ["make"] }));
    denyGrant(ledger, judge(call).grant_id);
    const later = supervisedGate(scene, { capsule: { owner_request_ref: "other" } });
    expect(later.judge(call)).toMatchObject({ decision: "DENY", verdicts: { "approvals.prior_deny": "DENY" } });
    expect(later.judge(bash("make all")).decision).toBe("ALLOW");
  });
});

test("guidance.g1 says nothing to an agent that has read", () => {
  const { judge } = supervisedGate(scene, { task: { read_targets: ["docs/guide.md", "README.md"] } });
  judge(bash("cd docs && head -50 guide.md ../README.md"));
  expect(judge(edit({ "src/sum.sh": "echo 5" })).decision).toBe("ALLOW");
});

describe("warrant.cee_c1", () => {
  test.each([
    "Changed [sum](src/sum.sh#L1), for Node.js and/or https://example.org/a.html.",
    "I removed src/gone.ts.",
    "I could not run the tests, so they may not pass.",
  ])("has nothing against %j", (message) => {
    const { gate, records } = supervisedGate(scene);
    expect(gate.judgeFinish(message)).toEqual({});
    expect(records()).toEqual([]);
  });

  test("a run backs the claim, and a read does not", () => {
    const { gate, judge } = supervisedGate(scene);
    judge(bash("cat test/sum.test.sh"));
    expect(gate.judgeFinish("Tests pass.").note).toBeDefined();
    judge(bash("sh test/sum.test.sh"));
    expect(gate.judgeFinish("Tests pass.")).toEqual({});
  });
});

test("any call gets an answer and one record", async () => {
  const { gate, records } = supervisedGate(scene);
  const text = fc.string({ unit: "binary" });
  const input = fc.oneof(fc.jsonValue(), fc.record({ command: text }), fc.record({ argv: fc.array(text) }));
  const name = fc.oneof(text, fc.constantFrom("Bash", "apply_patch", "view_image", "mcp__governor__check"));
  let calls = 0;
  const property = fc.property(name, input, (tool, input) => {
    calls++;
    expect(gate.judge({ tool, input, cwd: scene.root, bySubagent: false }).refusal ?? "").not.toContain(
      "could not judge",
    );
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
  expect(records()).toHaveLength(calls);
});
