// Bad input, damaged state and a log that cannot be written, through the compiled binary.
import { beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gateDecided } from "../../src/gate/decisions.ts";
import { FIXED, type Scene, writeFiles } from "../support/scene.ts";
import {
  alterLedger,
  bash,
  edit,
  eventFor,
  heard,
  leased,
  logOf,
  makeLedgerReadOnly,
  refusalOf,
  TOKEN,
  tool,
} from "./support.ts";

const fix = edit({ "src/sum.sh": FIXED });
const read = bash("cat README.md");
const damage = (kind: string) => `DROP TRIGGER events_hold; UPDATE events SET data = '{' WHERE kind = '${kind}'`;

describe("bad input", () => {
  let scene: Scene;
  beforeAll(async () => {
    scene = await leased();
  });

  test.each([
    ["an open quote", bash("echo 'x > src/a")],
    ["two megabytes", bash(`echo ${"x".repeat(2_000_000)}`)],
    ["deep nesting", bash(`${"$(".repeat(5000)}ls${")".repeat(5000)}`)],
    ["no command", tool("Bash", { command: ["ls"] })],
    ["no patch", tool("apply_patch", { command: "--- a/src/a\n+++ b/src/a" })],
    ["a NUL in a path", edit({ "src/a\0b": "x" })],
  ])("%s is sent back", async (_, call) => {
    const { decision, refusal, summary } = await heard(scene, call);
    expect([decision, summary.length <= 500]).toEqual(["REPAIR", true]);
    expect(refusal).toContain("Correct it");
  });

  test.each([
    ...["", "null", "[1]", `{${TOKEN}`, '{"hook_event_name":"PreToolUse","tool_name":7}'].map((event) => [
      JSON.stringify(event),
      () => event,
      "is malformed",
    ]),
    ["of 33 MB", () => eventFor(scene, bash("x".repeat(33 << 20))), "is over 32 MB"],
  ])("the event %s is denied and recorded, without its text", async (_, event: () => string, reason: string) => {
    const record = await heard(scene, event());
    expect(record).toMatchObject({ decision: "DENY", tool: "hook_event", task_hash: expect.any(String) });
    expect(record.summary).toBe(`{ characters: ${event().length} }`);
    expect(record.refusal).toContain(reason);
    expect(record.reason).toBe(record.refusal);
  });

  test("an input that nests without end is denied and recorded", async () => {
    const event = eventFor(scene, tool("mcp__db__run", { a: 0 })).replace(
      "0}",
      `${"[".repeat(1e5)}${"]".repeat(1e5)}}`,
    );
    expect(await heard(scene, event)).toMatchObject({
      decision: "DENY",
      refusal: expect.stringContaining("could not judge"),
    });
  });

  test("a folder past the limit is denied and recorded, and gate explain agrees", async () => {
    mkdirSync(join(scene.root, "src/many"));
    for (let name = 0; name <= 20_000; name++) symlinkSync("a", join(scene.root, `src/many/${name}`));
    const record = await heard(scene, bash("rm -r src/many"));
    expect(record).toMatchObject({ decision: "DENY", summary: "rm -r src/many", reason: record.refusal });
    expect(record.refusal).toContain("src/many holds more than 20000 files");
    const { json } = await scene.governor("gate", "explain", "--", "rm -r src/many");
    expect(json).toMatchObject({ decision: "DENY", effect: "write", reason: record.refusal });
  });
});

describe("damaged state allows reads and nothing else", () => {
  function overwrite({ state }: Scene) {
    for (const suffix of ["-wal", "-shm"]) rmSync(join(state, `ledger.sqlite${suffix}`), { force: true });
    writeFileSync(join(state, "ledger.sqlite"), "damaged".repeat(1000));
  }

  test.each([
    ["no database", overwrite, "Cannot open the ledger"],
    ["a newer format", (scene) => alterLedger(scene, "PRAGMA user_version = 99"), "Upgrade Governor"],
    ["a lost table", (scene) => alterLedger(scene, "DROP TABLE events"), "no such table"],
  ])("%s", async (_, spoil, reason) => {
    const scene = await leased();
    spoil(scene);
    expect(await refusalOf(scene, read)).toBeUndefined();
    for (const call of [fix, bash("touch /tmp/x"), tool("mcp__db__run"), tool("spawn_agent")])
      expect(await refusalOf(scene, call)).toContain(reason);
  });

  test("a damaged record leaves the lists in force, and the decisions are recorded", async () => {
    const scene = await leased({ gate: { deny: ["head"] } });
    alterLedger(scene, damage("task.started"));
    const refusals = [];
    for (const call of [read, bash("head README.md"), fix]) refusals.push(await refusalOf(scene, call));
    expect(refusals).toEqual([
      undefined,
      expect.stringContaining("gate.deny"),
      expect.stringContaining("could not judge"),
    ]);
    expect(
      scene
        .ledger()
        .recent(gateDecided)
        .map(({ data }) => data.decision),
    ).toEqual(["DENY", "DENY", "ALLOW"]);
  });
});

test("a policy that throws denies", async () => {
  const scene = await leased();
  await refusalOf(scene, bash("git push"));
  alterLedger(scene, damage("grant"));
  expect(await heard(scene, bash("git push"))).toMatchObject({
    refusal: expect.stringContaining("approvals.prior_deny failed"),
    verdicts: { "approvals.prior_deny": "DENY", "shadow.fabrication": "ALLOW" },
  });
  expect(await refusalOf(scene, fix)).toBeUndefined();
});

test("a sound ledger that takes no writes denies all that it should have recorded", async () => {
  const scene = await leased();
  expect(await refusalOf(scene, read)).toBeUndefined();
  makeLedgerReadOnly(scene);
  for (const call of [read, fix, "{"]) expect(await refusalOf(scene, call)).toContain("cannot write its log");
  expect(await refusalOf(scene, { ...bash("ls && touch notes"), cwd: scene.home })).toBeUndefined();
  expect(await logOf(scene)).toHaveLength(1);

  // Damage besides does not excuse the log.
  writeFiles(scene.codexHome, { "governor/entry.json": "{" });
  expect(await refusalOf(scene, read)).toContain("cannot write its log");
});

test("outside governed repositories only refusals are recorded", async () => {
  const scene = await leased();
  for (const command of ["cat diary", "governor default-disable"])
    await refusalOf(scene, { ...bash(command), cwd: scene.home });
  expect(await logOf(scene)).toEqual([]);
  expect(await logOf(scene, "--all")).toMatchObject([{ decision: "DENY", project_id: null }]);
  expect((await scene.spawn(["gate", "log"], { cwd: scene.home }).done).json.decisions).toHaveLength(1);
});
