// The life of a call's grant, through the compiled binary.
import { expect, test } from "bun:test";
import { grantChanged } from "../../src/ledger/grants.ts";
import { type Scene, until } from "../support/scene.ts";
import { bash, heard, leased, makeLedgerReadOnly, startTask } from "./support.ts";

async function approved(scene: Scene, command: string, ...flags: string[]) {
  const { grant_id } = await heard(scene, bash(command));
  return (await scene.governor("grant", "approve", grant_id, "--owner-authorization-ref", "owner", ...flags)).json;
}

async function expired(scene: Scene, command: string) {
  const { grant_id, expires_at } = await approved(scene, command, "--expires", "0.01s");
  await until(() => Date.now() > Date.parse(expires_at));
  return grant_id;
}

const recordedStates = (scene: Scene, id: string) =>
  scene
    .ledger()
    .recent(grantChanged)
    .flatMap(({ data }) => (data.grant_id === id ? data.state : []))
    .reverse();

test("an approval serves the rerun once, for that call and that request", async () => {
  const scene = await leased();
  const push = "git push origin main";
  const rerun = async (capsule) => {
    await scene.governor("close", "--owner-abort-reason", "Again.");
    await startTask(scene, capsule);
    return heard(scene, bash(push));
  };
  const first = await approved(scene, push);
  expect(first.uses_left).toBe(1);
  expect((await heard(scene, bash("git push origin other"))).decision).toBe("ESCALATE");
  expect(await rerun({})).toMatchObject({ decision: "ALLOW", grant_id: first.grant_id });
  expect(recordedStates(scene, first.grant_id)).toEqual(["requested", "granted", "consumed"]);

  const second = await approved(scene, push);
  expect((await rerun({ owner_request_ref: "other" })).decision).toBe("ESCALATE");
  expect((await rerun({})).decision).toBe("ESCALATE");
  expect(recordedStates(scene, second.grant_id)).toEqual(["requested", "granted", "invalidated"]);
});

test("an approval lasts a day, and a call that is denied for another reason does not spend it", async () => {
  const scene = await leased();
  const push = "git push origin main";
  const before = Date.now();
  const { grant_id, expires_at } = await approved(scene, push);
  expect(Date.parse(expires_at) - 24 * 3600_000).toBeWithin(before, Date.now() + 1);
  await scene.governor("close", "--owner-abort-reason", "Again.");
  await startTask(scene, { tools: ["apply_patch"] });
  expect((await heard(scene, bash(push))).decision).toBe("DENY");
  expect(recordedStates(scene, grant_id)).toEqual(["requested", "granted"]);
});

test("an expiry is recorded once, by whatever sees it first", async () => {
  const scene = await leased();
  const observers = {
    call: async () => expect((await heard(scene, bash("git push call"))).decision).toBe("ESCALATE"),
    list: async (grant_id) =>
      expect((await scene.governor("grant", "list")).json.grants[0]).toMatchObject({ grant_id, state: "expired" }),
    revoke: async (id) => expect((await scene.governor("grant", "revoke", id)).json.error).toContain("is expired"),
  };
  for (const [name, observe] of Object.entries(observers)) {
    const id = await expired(scene, `git push ${name}`);
    for (const _ of ["first", "again"]) {
      await observe(id);
      expect(recordedStates(scene, id)).toEqual(["requested", "granted", "expired"]);
    }
  }
});

test("a read-only ledger still lists its grants", async () => {
  const scene = await leased();
  const id = await expired(scene, "git push");
  makeLedgerReadOnly(scene);
  expect((await scene.governor("grant", "list")).json.grants).toMatchObject([{ state: "expired" }]);
  expect(recordedStates(scene, id)).toEqual(["requested", "granted"]);
});
