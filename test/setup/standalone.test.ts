import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CODEX, FIXED, GOVERNOR, PROJECT, Scene } from "../support/scene.ts";
import { patch } from "../support/script.ts";

test("a lone copy of the executable runs the demo and a task with no Bun or Node on the PATH", async () => {
  const scene = new Scene();
  const PATH = join(scene.folder, "installed");
  mkdirSync(PATH);
  copyFileSync(GOVERNOR, join(PATH, "governor"));
  symlinkSync(CODEX, join(PATH, "codex"));
  for (const name of ["git", "sh", "bash", "cp"]) symlinkSync(Bun.which(name), join(PATH, name));
  // Not `scene.run`, which would block the scripted model in this process.
  const governor = (...args) =>
    Bun.spawn([join(PATH, "governor"), ...args], {
      cwd: scene.root,
      env: { ...scene.env, PATH },
      stderr: "ignore",
    }).stdout.json();

  expect((await governor("demo")).status).toBe("demo_passed");
  expect((await governor("init", "--test", "sh test/sum.test.sh")).status).toBe("enrolled");
  scene.model([patch({ "src/sum.sh": FIXED })]);
  expect((await governor("execute", "--goal", "The sum is 5.", "--path", "src")).status).toBe("closed");
});

test("a packed tarball installs globally with no registry and no build, and gives a governor that runs", () => {
  // Packing the executable itself takes npm several seconds, so a script that starts it stands in its place.
  const scene = new Scene({ "dist/governor": `#!/bin/sh\nexec "${GOVERNOR}" "$@"\n`, "build/setup.mjs": "" });
  for (const name of ["package.json", ".gitignore"]) copyFileSync(join(PROJECT, name), join(scene.root, name));
  const prefix = join(scene.folder, "global");
  Object.assign(scene.env, { npm_config_offline: "true", npm_config_audit: "false", npm_config_prefix: prefix });
  scene.run("npm", "pack");
  scene.run("sh", "-c", "npm install -g ./governor-*.tgz");
  rmSync(join(scene.root, "dist"), { recursive: true });
  expect(JSON.parse(scene.run(join(prefix, "bin/governor"), "demo")).status).toBe("demo_passed");
});
