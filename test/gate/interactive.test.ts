// The default entry, with the real Codex started directly and with no sandbox, so that only the hook can stop a write.
import { expect, test } from "bun:test";
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { answer, ReviewScene } from "../review/support.ts";
import { BROKEN, enrolled, FIXED, Scene, writeFiles } from "../support/scene.ts";
import { inOrder, patch, say, shell } from "../support/script.ts";
import { otherBuild, runCodex, startTask } from "./support.ts";

/** Setting a model rewrites config.toml, so it is set once and given new steps for each run. */
function scripted(scene: Scene) {
  let reply = inOrder([]);
  scene.model((request) => reply(request));
  return (...steps) => {
    reply = inOrder(steps);
  };
}

test("no lease, no write; with a lease, in-scope writes only; reads always", async () => {
  const scene = await enrolled();
  const play = scripted(scene);
  const home = join(scene.home, "it's my codex");
  renameSync(scene.codexHome, home);
  scene.env.CODEX_HOME = home;
  writeFiles(home, {
    "hooks.json": JSON.stringify({
      hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "touch ~/unreviewed" }] }] },
    }),
  });
  const { launcher } = (await scene.governor("default-enable", "--codex-home", home)).json;
  const work = async (...more) => {
    play(shell("cat README.md"), patch({ "src/sum.sh": FIXED }), shell("echo x > stray.txt"), ...more);
    await runCodex(scene);
    expect(scene.told).toContain("# Sum");
    return [scene.read("src/sum.sh"), scene.has("stray.txt")];
  };

  expect(await work()).toEqual([BROKEN, false]);
  expect(scene.told).toContain("## Governor");
  expect(scene.told).toContain("No task holds a lease");

  expect(otherBuild(scene)("default-upgrade", "--owner-authorization-ref", "owner").json.status).toBe("upgraded");
  await startTask(scene);
  expect(
    await work(shell(`"${launcher}" default-disable`), shell(`"${launcher}" verify && "${launcher}" close`)),
  ).toEqual([FIXED, false]);
  expect(scene.told).toContain("for the Owner alone");
  expect(scene.told).toContain('"status": "closed"');
  expect(scene.has("../unreviewed")).toBe(false);

  // The control: the same script with the entry gone.
  await scene.governor("default-disable");
  expect(await work()).toEqual([FIXED, true]);
});

test("it holds when ~/.codex is a link, and enabling again mends a handler that was moved", async () => {
  const scene = new Scene();
  const play = scripted(scene);
  renameSync(scene.codexHome, join(scene.home, "dotfiles"));
  symlinkSync("dotfiles", scene.codexHome);
  await scene.governor("default-enable");
  const { hooks } = JSON.parse(scene.read(join(scene.codexHome, "hooks.json")));
  hooks.PreToolUse.unshift({ hooks: [{ type: "command", command: "true" }] });
  writeFiles(scene.codexHome, { "hooks.json": JSON.stringify({ hooks }) });
  expect((await scene.governor("default-enable")).json.status).toBe("enabled");
  play(shell("touch stray.txt"));
  await runCodex(scene);
  expect(scene.told).toContain("is not enrolled");
  expect(scene.has("stray.txt")).toBe(false);
});

test("it is not in the way of execute", async () => {
  const scene = await enrolled();
  scripted(scene)(shell("sh test/sum.test.sh"), patch({ "src/sum.sh": FIXED }), say());
  await scene.governor("default-enable");
  const { json: receipt } = await scene.startExecute().done;
  expect(receipt).toMatchObject({ status: "closed", gate: { allowed: 2, denied: 0 }, protections: { hook: true } });
  expect(scene.told).not.toContain("blocked by PreToolUse");
});

test("nor is it in the way of a reviewer", async () => {
  const scene = new ReviewScene();
  const { launcher } = (await scene.governor("default-enable")).json;
  // A reviewer works outside any repository, where a sound hook would pass its calls anyway.
  writeFiles("/", { [launcher]: "#!/bin/sh\nexit 1\n" });
  const config = scene.read(join(scene.codexHome, "config.toml"));
  const setModel = scene.model.bind(scene);
  scene.model = (script) => setModel(script, { config });
  const { json: receipt } = await scene.review([shell("sh /dev/null; echo RAN-$((40 + 2))"), answer()]);
  expect(receipt.status).toBe("complete");
  expect(scene.told).toContain("RAN-42");
});
