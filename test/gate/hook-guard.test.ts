import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { enrolled, FIXED, GOVERNOR, Scene, until } from "../support/scene.ts";
import { bash, edit, eventFor, heard, leased, refusalOf, startTask } from "./support.ts";

const fix = edit({ "src/sum.sh": FIXED });
let scene: Scene;
beforeAll(async () => {
  scene = await leased({ gate: { allow: [["make", "lint"]] } });
});

test("without enrolment or a lease, reads pass and writes do not", async () => {
  const fresh = new Scene();
  for (const reason of ["is not enrolled", "No task holds a lease"]) {
    expect(await refusalOf(fresh, bash("git status && grep -rn Sum ."))).toBeUndefined();
    expect(await refusalOf(fresh, bash("echo x > /tmp/note"))).toBeUndefined();
    for (const call of [fix, bash("touch build/x"), bash("python3 gen.py")])
      expect(await refusalOf(fresh, call)).toContain(reason);
    await fresh.enroll();
  }
});

test("an allowed call prints an empty object, and needs no git", async () => {
  const stdin = JSON.stringify({
    hook_event_name: "PreToolUse",
    tool_name: "apply_patch",
    tool_input: fix.input,
    cwd: scene.root,
  });
  expect(await scene.spawn(["hook-guard"], { stdin, env: { PATH: "/nowhere" } }).done).toMatchObject({
    stdout: "{}\n",
    exitCode: 0,
  });
});

test("an opaque command is pointed to check, unless gate.allow names it", async () => {
  expect(await refusalOf(scene, bash("npm test"))).toEndWith("governor check -- npm test");
  expect(await refusalOf(scene, bash("make lint"))).toBeUndefined();
});

test("the temp folder is the one that the agent's commands see", async () => {
  const note = bash('echo x > "$TMPDIR/note"');
  expect(await refusalOf(scene, note, { TMPDIR: join(scene.home, "tmp") })).toBeUndefined();
  expect(await refusalOf(scene, note)).toStartWith("/note is outside the repository");
});

test("a commit goes ahead under a lease, with a note when it claims too much", async () => {
  const own = await leased();
  const stdin = eventFor(
    own,
    bash("git add -A && git commit -m \"$(cat <<'END'\nFix the sum\n\nAll tests pass.\nEND\n)\""),
  );
  const answer = async () => (await own.spawn(["hook-guard"], { stdin }).done).json;
  for (const _ of ["first", "again"])
    expect((await answer()).hookSpecificOutput.additionalContext).toContain("no run is recorded");
  await refusalOf(own, bash("governor check -- sh test/sum.test.sh"));
  expect(await answer()).toEqual({});
  expect(await refusalOf(own, bash("git commit --amend"))).toContain("needs the Owner's approval");
  expect(await refusalOf(own, bash("git stash"))).toContain("Leave that to the Owner");
  expect(await refusalOf(own, bash("GIT_EDITOR=src/mine git commit"))).toBeDefined();
});

test.each([
  "governor status --json | head",
  "governor check -- npm test",
  `${GOVERNOR} verify && governor close`,
  "governor wait --reason-ref ci --until $(($(date +%s) + 600))",
  "governor enroll --help",
  'governor guard --base "$(git merge-base main HEAD)" && governor route -- Add a fee',
])("an agent may run %s", async (command) => {
  expect(await refusalOf(scene, bash(command))).toBeUndefined();
});

test.each([
  ["governor enroll p.yaml", "for the Owner alone"],
  ["bash -c 'governor --json migrate-policy p.yaml'", "for the Owner alone"],
  ["governor start 3f9a", "for the Owner alone"],
  ["governor close $FLAG x", "for the Owner alone"],
  ["governor check --codex /tmp/mine -- true", "for the Owner alone"],
  ["governor check -- git push", "needs the Owner's approval"],
  ["src/governor status", "on a snapshot"],
  ["governor status > README.md", "README.md is outside"],
  ["echo {} > ~/.codex/hooks.json", "hook configuration"],
  ["mv ~/.codex ~/.codex-off", "hook configuration"],
  [`cp /bin/true ${GOVERNOR}`, "its binary"],
])("an agent may not run %s", async (command, reason) => {
  expect(await refusalOf(scene, bash(command))).toContain(reason);
});

test("the target path chooses the project", async () => {
  const other = new Scene();
  const outside = { cwd: scene.home };
  expect(
    await refusalOf(scene, { ...edit({ "app/src/sum.sh": FIXED, "notes.txt": "x" }), ...outside }),
  ).toBeUndefined();
  expect(await refusalOf(scene, { ...bash("python3 notes.py"), ...outside })).toBeUndefined();
  expect(await refusalOf(scene, { ...edit({ "app/README.md": "x" }), ...outside })).toContain("README.md is outside");
  expect(await refusalOf(scene, { ...bash("cd app && make"), ...outside })).toContain("on a snapshot");
  expect(await refusalOf(scene, { ...bash("rm -rf app"), ...outside })).toContain(".git is protected");
  expect(await refusalOf(scene, edit({ "src/sum.sh": FIXED, [join(other.root, "src/sum.sh")]: FIXED }))).toContain(
    "is not enrolled",
  );
});

test("a lease covers one worktree, and ends with its time or its repository", async () => {
  const own = await leased();
  const linked = join(own.home, "linked");
  own.git("worktree", "add", "-q", linked);
  expect(await refusalOf(own, { ...fix, cwd: linked })).toContain("No task holds a lease");
  expect(await refusalOf(own, fix)).toBeUndefined();
  own.run("mv", ".git", "../old-git");
  own.git("init", "-q");
  expect(await refusalOf(own, fix)).toContain("No task holds a lease");

  const brief = await startTask(await enrolled(), { limits: { lease_seconds: 1 } });
  await until(async () => (await refusalOf(brief, fix))?.includes("has expired"), 30_000, 100);
});

test("on the manual route, evidence is read before the first write", async () => {
  const own = await leased({}, { evidence_inputs: [{ path: "README.md" }] });
  expect(await refusalOf(own, fix)).toStartWith("Read README.md");
  expect(await refusalOf(own, fix)).toBeUndefined();
});

test("one approval lets exactly one of many simultaneous calls through", async () => {
  const push = bash("git push origin main");
  const id = (await refusalOf(scene, push))?.match(/grant approve (\S+)/)?.[1] ?? "";
  expect((await scene.governor("grant", "approve", id, "--owner-authorization-ref", "owner")).json.state).toBe(
    "granted",
  );
  const refusals = await Promise.all(Array.from({ length: 10 }, () => refusalOf(scene, push)));
  expect(refusals.filter((refusal) => refusal === undefined)).toHaveLength(1);
  expect(new Set(refusals).size).toBe(2);
});

test("an opaque command is work in each project that it goes into", async () => {
  const cwd = scene.codexHome;
  for (const command of ["cd .. && cd app && git clean -fdx", "cd .. && env -C app make"])
    expect(await refusalOf(scene, { ...bash(command), cwd })).toBeDefined();
  expect(await refusalOf(scene, { ...bash("cd .. && make"), cwd })).toBeUndefined();
});

test.each(["git clean -fdx", "git checkout -- .", "sudo apt-get install -y jq", "npm install -g zod", "sbt --version"])(
  "%s does not run in a checkout",
  async (command) => {
    expect(await heard(scene, bash(command))).toMatchObject({ decision: "DENY", effect: "opaque" });
  },
);
