import { expect, test } from "bun:test";
import { alterLedger, leased, makeLedgerReadOnly } from "../gate/support.ts";
import { CAPSULE, enrolled, type Scene } from "../support/scene.ts";

async function expectRefused(scene: Scene, cause: string, ...args: string[]) {
  const { exitCode, json } = await scene.governor(...args);
  expect({ args, exitCode, ...json }).toMatchObject({
    exitCode: 2,
    status: "invalid",
    reason: "state_unreadable",
    error: `Cannot write to the ledger in ${scene.state}: ${cause}.`,
    next_action: expect.stringContaining("free space"),
  });
}

test("a command that must write to a read-only ledger is refused, and one that only reads works", async () => {
  const scene = await enrolled();
  makeLedgerReadOnly(scene);
  const capsule = scene.document(CAPSULE);
  for (const args of [["prepare", capsule], ["execute", capsule], ["unenroll"]])
    await expectRefused(scene, "attempt to write a readonly database", ...args);
  expect((await scene.governor("status")).json.status).toBe("enrolled");
});

test("a write that fails halfway is refused, and the same command works once the ledger takes it", async () => {
  const scene = await leased();
  const abort = ["close", "--owner-abort-reason", "Not needed."];
  alterLedger(scene, "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'no room'); END");
  await expectRefused(scene, "no room", ...abort);
  alterLedger(scene, "DROP TRIGGER full");
  expect((await scene.governor(...abort)).json.status).toBe("aborted");
});
