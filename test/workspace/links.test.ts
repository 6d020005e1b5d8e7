// Governor reads and writes an agent's files with its own rights, so it must follow no link among them.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { unionOf } from "../../src/task/candidate.ts";
import { holdStill } from "../../src/workspace/hold.ts";
import { enrolled, FIXED, scratchFolder, writeFiles } from "../support/scene.ts";
import { patch, unseen } from "../support/script.ts";

test("a live layer is held as it is, unless a folder of it has become a link", async () => {
  const folder = scratchFolder();
  writeFiles(folder, { "live/run": "mine", "elsewhere/id": "marker" });
  symlinkSync("../elsewhere", join(folder, "live/link"));
  Bun.spawnSync(["chmod", "750", join(folder, "live/run")]);
  const live = (path) => ({ path, source: join(folder, "live", path) });
  {
    using held = await holdStill([live("run"), live("link"), { path: "gone", source: null }], folder);
    const [run, link, gone] = held.layer.map(({ source }) => source);
    expect([readFileSync(run, "utf8"), statSync(run).mode & 0o777]).toEqual(["mine", 0o750]);
    expect([readlinkSync(link), gone]).toEqual(["../elsewhere", null]);
  }
  await expect(holdStill([live("link/id")], folder)).rejects.toThrow("link/id could not be read");
  expect(readdirSync(folder).sort()).toEqual(["elsewhere", "live"]);
});

test("a new file behind a link that git ignores is a stray, and nothing is written there", async () => {
  const scene = await enrolled({}, { "src/.gitignore": "data\n" });
  writeFiles(scene.folder, { "outside/note": "mine" });
  symlinkSync(join(scene.folder, "outside"), join(scene.root, "src/data"));
  const script = "rm src/data; : > src/.gitignore; mkdir src/data; echo marker > src/data/note";
  const capsule = { deliverable_paths: ["src", "src/.gitignore"] };
  const { json: receipt } = await scene.execute([unseen(script), patch({ "src/sum.sh": FIXED })], capsule);
  expect(scene.read(join(scene.folder, "outside/note"))).toBe("mine");
  expect(receipt).toMatchObject({ status: "closed", discarded_paths: ["src/data/note"] });
});

test("one lane's file is a stray where it would lie behind another's link", () => {
  const adding = (path, mode) => ({
    changes: [{ path, before: undefined, after: { mode, id: "1" } }],
    layer: [{ path, source: path }],
    strays: [],
    foreignPaths: [],
    misnamedPaths: [],
    isCurrent: () => true,
  });
  const { changes, layer, strays } = unionOf([adding("test/a/b", "100644"), adding("test/a", "120000")]);
  const paths = [changes, layer, strays].map((items) => items.map(({ path }) => path));
  expect(paths).toEqual([["test/a"], ["test/a"], ["test/a/b"]]);
});

test("a link that takes a folder's place does not lead the clearing of empty folders elsewhere", async () => {
  const scene = await enrolled({}, { "src/old/deep/note": "a\n" });
  scene.run("mkdir", "-p", join(scene.folder, "outside/deep"));
  const script = `rm -r src/old; ln -s ${scene.folder}/outside src/old`;
  const { json: receipt } = await scene.execute([unseen(script), patch({ "src/sum.sh": FIXED })]);
  expect([receipt.status, scene.has(join(scene.folder, "outside/deep"))]).toEqual(["closed", true]);
});
