// Every scene here is a moved copy, whatever GOVERNOR_TEST_WORKSPACE says.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { artifact, FILES, FIXED, Scene, writeFiles } from "../support/scene.ts";
import { patch, unseen } from "../support/script.ts";
import { asUser, cargoRegistry, crate, gitRepository, goProxy, npmRegistry } from "./registries.ts";

const sh = (script: string) => ["sh", "-ec", script];
const accepting = (script: string) => ({
  acceptance_definitions: [{ acceptance_id: "unit", argv: sh(script) }],
  limits: { max_attempts: 1 },
});
const moved = (files = {}) =>
  new Scene({ ...FILES, ".gitignore": "node_modules\ntarget\n", ...files }).hideBubblewrap();

/** All in the home folder but the checkout and the state of Governor and Codex, with each file's size and time. */
const homeListing = (scene: Scene) =>
  scene.run(
    ...sh(
      "cd; find . \\( -name app -o -name .codex -o -name state \\) -prune -o ! -type d -printf '%p %s %C@\\n' | sort",
    ),
  );

async function execute(scene: Scene, script, deliverable_paths = ["src"]) {
  const { json: receipt } = await scene.execute(script, { deliverable_paths }, "--workspace", "copy");
  const logs = receipt.attempts.flatMap(({ acceptance }) => acceptance.map(({ log }) => artifact(receipt, log)));
  return { ...receipt, logs: logs.join("") };
}

const nodeTool = (tool: string, add: string, setup: string, accept = "") => ({
  tool,
  registry: npmRegistry,
  files: { "package.json": '{"name": "app", "version": "1.0.0"}\n' },
  manifest: "package.json",
  prepare: `${add} old`,
  add: `${add} fresh`,
  setup,
  accept: `${accept}node -e 'require("old"); require("fresh")'`,
});
const TOOLS = [
  {
    tool: "go",
    registry: goProxy,
    files: { "go.mod": "module app\n\ngo 1.19\n" },
    manifest: "go.mod",
    prepare: "go get example.test/Owner/old@v1.0.0",
    add: "go get example.test/Owner/fresh",
    setup: "go mod download",
    accept: "GOPROXY=off go build example.test/Owner/old example.test/Owner/fresh",
  },
  {
    tool: "cargo",
    registry: cargoRegistry,
    files: crate("app"),
    manifest: "Cargo.toml",
    prepare: `printf '[dependencies]\\nold = "1"\\n' >> Cargo.toml; cargo fetch`,
    add: `echo 'fresh = "1"' >> Cargo.toml; cargo fetch`,
    setup: "cargo fetch",
    accept: "cargo check --offline -p old -p fresh",
  },
  nodeTool("npm", "npm install", "npm ci", "npm ci --offline; "),
  nodeTool("pnpm", "pnpm add", "pnpm install --frozen-lockfile"),
  nodeTool("yarn", "yarn add", "yarn install --frozen-lockfile"),
];

for (const { tool, registry, files, manifest, prepare, add, setup, accept } of TOOLS) {
  test.skipIf(!Bun.which(tool))(`${tool}: a task adds a dependency, and the home folder stays as it was`, async () => {
    const scene = moved(files);
    const unpublishOld = registry(scene);
    await asUser(scene, prepare);
    // Now only the user's cache has it. pnpm and yarn do not get to see theirs.
    if (tool !== "pnpm" && tool !== "yarn") unpublishOld();
    await scene.enroll({ ...accepting(accept), setup: sh(setup), network: true });
    const before = homeListing(scene);
    const receipt = await execute(scene, [unseen(`${add}; echo added$?`)], [manifest]);
    expect(scene.told).toContain("added0");
    expect(receipt.status, receipt.logs).toBe("closed");
    expect(receipt).toMatchObject({ proof: "fail_to_pass", discarded_paths: [] });
    expect(homeListing(scene)).toBe(before);
  });
}

test.skipIf(!Bun.which("go"))("go: with the network off, a cached module serves that no lockfile names", async () => {
  const scene = moved({ "go.mod": "module app\n\ngo 1.19\n" });
  goProxy(scene);
  await asUser(scene, `go env -w GOMODCACHE=${scene.folder}/modules; go mod download example.test/Owner/old@v1.0.0`);
  scene.env.GOPROXY = "off";
  // The setup has a network, and is not Go's.
  const accept = "go build example.test/Owner/old; rm go.sum; go get example.test/Owner/fresh@v1.0.0";
  await asUser(scene, `GOPROXY=file://${scene.folder}/proxy go mod download example.test/Owner/fresh@v1.0.0`);
  await scene.enroll({ ...accepting(accept), setup: ["true"] });
  const receipt = await execute(scene, [unseen("go get example.test/Owner/old@v1.0.0")], ["go.mod"]);
  expect(receipt.status, receipt.logs + scene.told).toBe("closed");
});

test.skipIf(!Bun.which("cargo"))(
  "cargo: a git dependency is not cloned again, nor rebuilt with the network off",
  async () => {
    const scene = moved(crate("app"));
    cargoRegistry(scene);
    const dependencies = `[dependencies]\nold = "1"\nkept = { git = "${gitRepository(scene, "kept.git", crate("kept"))}" }\n`;
    scene.write({ "Cargo.toml": scene.read("Cargo.toml") + dependencies });
    await asUser(scene, "cargo check");
    rmSync(join(scene.folder, "kept.git"), { recursive: true });
    await scene.enroll({
      acceptance_definitions: [
        { acceptance_id: "offline", argv: sh("cargo check -v 2>&1 | tee /dev/stderr | grep 'Fresh old'") },
        { acceptance_id: "online", argv: sh("cargo check"), network: true },
      ],
      limits: { max_attempts: 1 },
    });
    const receipt = await execute(scene, [patch({ "src/sum.sh": FIXED })]);
    expect(receipt.status, receipt.logs).toBe("closed");
  },
);

test("commands may add to their home folder, and can neither change the user's files nor read a login", async () => {
  const scene = moved({
    "Cargo.lock": 'name = "../../../credentials.toml"\nversion = "1"\nsource = "registry+x"\n',
    "go.sum": "../../../../../.ssh v1 h1:\n",
  });
  const logins = [".cargo/credentials.toml", ".ssh/id", ".config/gh/hosts.yml", ".cache/huggingface/token"];
  writeFiles(scene.home, { ".toolrc": "settings\n", ".cache/browser/program": "cached\n" });
  writeFiles(scene.home, Object.fromEntries(logins.map((path) => [path, "hunter2\n"])));
  const script = `mkdir ~/.node-spawn-wrap-1; mkdir -p ~/.cache/tool ~/.config/tool ~/.local/share/tool
    cat ~/.toolrc ~/.cache/browser/program | tr '\\n' +
    for file in ~/.toolrc ~/.cache/browser/program; do if (echo x >> $file); then exit 1; fi; done
    cat ${logins.map((path) => `~/${path}`).join(" ")} $CARGO_HOME/credentials.toml || grep -r hunter2 $TMPDIR/ || echo hidden$((1+1))`;
  const { acceptance_definitions } = accepting(script);
  await scene.enroll({ acceptance_definitions: [{ ...acceptance_definitions[0], network: true }], network: true });
  const before = homeListing(scene);
  const receipt = await execute(scene, [unseen(script), patch({ "src/sum.sh": FIXED })]);
  for (const output of [scene.told, receipt.logs]) {
    expect(output).toMatch(/settings\+cached\+.*hidden2/s);
    expect(output).not.toContain("hunter2\n");
  }
  expect(homeListing(scene)).toBe(before);
});

test("Codex itself, whose hooks and servers run unconfined, keeps the user's home folder", async () => {
  const scene = await moved().enroll({ network: true });
  const [wrapper, seen] = [join(scene.folder, "bin/codex"), join(scene.folder, "seen")];
  scene.program("codex", scene.read(wrapper).replace("exec ", `[ "$1" != exec ] || env > ${seen}\nexec `));
  expect((await execute(scene, [patch({ "src/sum.sh": FIXED })])).status).toBe("closed");
  expect(scene.read(seen).split("\n")).toContain(`HOME=${scene.home}`);
  expect(scene.read(seen)).not.toMatch(/^(CARGO_HOME|npm_config_cache)=/m);
});

test.each([
  ["mkdir ~/.tool/cache", "your home folder is read-only to commands"],
  ["npm install --offline fresh", "A package was not in the tool's cache"],
])("when `%s` fails, the receipt names the cause", async (script, cause) => {
  const scene = await moved().enroll(accepting(script));
  npmRegistry(scene);
  writeFiles(scene.home, { ".tool/settings": "" });
  const receipt = await execute(scene, [patch({ "src/sum.sh": FIXED })]);
  expect(receipt).toMatchObject({ reason: "acceptance_failed", message: expect.stringContaining(cause) });
});

test("a write that is refused elsewhere is not blamed on the home folder", async () => {
  const scene = moved();
  await scene.enroll(accepting(`pwd; mkdir ${scene.folder}/outside`));
  const receipt = await execute(scene, [patch({ "src/sum.sh": FIXED })]);
  expect(receipt.logs).toContain("Read-only file system");
  expect(receipt.message).toEndWith("attempt-1-unit.log.");
});
