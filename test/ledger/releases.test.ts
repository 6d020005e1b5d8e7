// Each folder in fixtures/releases holds what that release's executable stored: the ledger after a closed task with a
// rejected grant, a failed task, a review and a run, and the first task's output folder.
import { describe, expect, test } from "bun:test";
import { createPrivateKey } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FIXED, PROJECT, Scene, writeFiles } from "../support/scene.ts";
import { patch } from "../support/script.ts";

const RELEASES = join(PROJECT, "fixtures/releases");
/** They were signed with the Ed25519 key whose seed is all zeros. */
const KEY = createPrivateKey({
  key: Buffer.from(`302e020100300506032b657004220420${"00".repeat(32)}`, "hex"),
  format: "der",
  type: "pkcs8",
}).export({ type: "pkcs8", format: "pem" });

describe.each(readdirSync(RELEASES))("the state of release %s", (release) => {
  function restored() {
    const scene = new Scene();
    const ledger = Bun.gunzipSync(readFileSync(join(RELEASES, release, "ledger.sqlite.gz")));
    writeFiles(scene.state, { "ledger.sqlite": ledger, "keys/signing-key.pem": KEY });
    return scene;
  }

  test("shows every receipt, decision and grant", async () => {
    const scene = restored();
    const { receipts } = (await scene.governor("receipt", "list", "--all")).json;
    const statuses = receipts.map(({ status }) => status);
    expect(statuses.sort()).toEqual(["Completed", ...Array(7).fill("closed"), "complete", "verification_failed"]);
    for (const { task_hash: id, status } of receipts) {
      expect((await scene.governor("receipt", "show", id)).json.status).toBe(status);
      expect((await scene.governor("report", id, "--output", join(scene.folder, "page.html"))).exitCode).toBe(0);
    }
    const { decisions } = (await scene.governor("gate", "log", "--all")).json;
    expect(decisions.slice(0, 3).map(({ decision }) => decision)).toEqual(["DENY", "ESCALATE", "ALLOW"]);
    const { grants } = (await scene.governor("grant", "list", "--all")).json;
    expect(grants.map(({ kind, state }) => `${kind} ${state}`)).toEqual(["budget requested", "call rejected"]);
  });

  test("verifies its receipt with its key", async () => {
    const receipt = join(RELEASES, release, "task/terminal-receipt.json");
    expect((await restored().governor("receipt", "verify", receipt)).json.status).toBe("verified");
  });

  test("takes a new task into the same chain", async () => {
    const scene = await restored().enroll();
    expect((await scene.execute([patch({ "src/sum.sh": FIXED })])).json.status).toBe("closed");
    expect((await scene.governor("receipt", "list", "--all")).json.receipts).toHaveLength(11);
    expect(scene.ledger().firstBrokenLink()).toBeUndefined();
  });
});
