// The default entry's files. interactive.test.ts puts the real Codex behind them.
import { expect, test } from "bun:test";
import { appendFileSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as fc from "fast-check";
import { sha256OfFile } from "../../src/documents/hash.ts";
import { instructionBlock, withBlock, withoutBlock } from "../../src/setup/default-entry/instructions.ts";
import { withoutTrust, withTrust } from "../../src/setup/default-entry/trust.ts";
import { GOVERNOR, Scene, writeFiles } from "../support/scene.ts";
import { bash, edit, eventFor, leased, otherBuild, refusalOf } from "./support.ts";

const OWN = {
  "AGENTS.md": "# Mine\r\nNo final line break",
  "hooks.json": '{"hooks":\t{"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}}',
  "config.toml": '# Mine\nmodel = "gpt-5.5"',
};
const OWNER = ["--owner-authorization-ref", "ticket-7"];
const homeFiles = (scene) =>
  Object.fromEntries(readdirSync(scene.codexHome).map((name) => [name, scene.read(join(scene.codexHome, name))]));

test("untouched files return byte for byte, and links stay links", async () => {
  const scene = new Scene();
  writeFiles(join(scene.home, "dotfiles"), OWN);
  for (const name of Object.keys(OWN)) symlinkSync(`../dotfiles/${name}`, join(scene.codexHome, name));
  const { json } = await scene.governor("default-enable");
  expect(json.status).toBe("enabled");
  expect(basename(dirname(json.runtime))).toBe(await sha256OfFile(GOVERNOR));
  expect(scene.read("../dotfiles/AGENTS.md")).toContain("## Governor");
  expect((await scene.governor("default-enable")).json.status).toBe("already_enabled");

  expect((await scene.governor("default-disable")).json.status).toBe("disabled");
  expect(homeFiles(scene)).toEqual(OWN);
  expect(Object.keys(OWN).every((name) => lstatSync(join(scene.codexHome, name)).isSymbolicLink())).toBe(true);
  expect((await scene.governor("default-disable")).json.status).toBe("already_disabled");
});

test("later edits stay, a later hook keeps its trust, and what was made is removed", async () => {
  const scene = new Scene();
  await scene.governor("default-enable");
  const file = join(scene.codexHome, "hooks.json");
  const later = { hooks: [{ type: "command", command: "true" }] };
  const trust = (group) => `[hooks.state."${file}:pre_tool_use:${group}:0"]\ntrusted_hash = "sha256:later"\n`;
  writeFiles(scene.codexHome, {
    "hooks.json": JSON.stringify({ hooks: { PreToolUse: [...JSON.parse(scene.read(file)).hooks.PreToolUse, later] } }),
  });
  appendFileSync(join(scene.codexHome, "config.toml"), trust(1));
  await scene.governor("default-disable");
  const { "hooks.json": hooks, ...rest } = homeFiles(scene);
  expect(JSON.parse(hooks)).toEqual({ hooks: { PreToolUse: [later] } });
  expect(rest).toEqual({ "config.toml": trust(0) });
});

test("adding and removing the text parts gives back any text", async () => {
  const lines = ["", "\n", "\r\n", "# note", "a = 1\n", "[table]\n", '[hooks.state."key"]\nenabled = false\n'];
  const text = fc.array(fc.constantFrom(...lines)).map((parts) => parts.join(""));
  const property = fc.property(text, (before) => {
    expect(withoutBlock(withBlock(before, instructionBlock("/a b/$&")))).toBe(before);
    expect(withoutTrust(withTrust(before, ["key", "other"], "sha256:ours"), "sha256:ours")).toBe(before);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("the user's text after a block that lost its end marker stays", () => {
  const block = instructionBlock("/governor");
  const torn = `${block.slice(0, block.lastIndexOf("\n"))}\n# Mine\n`;
  expect(withoutBlock(withBlock(withBlock(torn, block), instructionBlock("/other")))).toBe(torn);
});

test("a trust table that was reformatted is removed whole", () => {
  const mine = "[mcp_servers.mine]\nenabled = false\n";
  const table = '  [hooks.state."key"] # ours\n  trusted_hash = "sha256:ours"\n\n  # on\n  enabled = true\n';
  expect(withoutTrust(`${mine}\n${table}`, "sha256:ours")).toBe(mine);
});

test.each([
  [{ "hooks.json": "{ not json" }, "invalid_codex_home"],
  [{ "hooks.json": '{"hooks": {"PreToolUse": 7}}' }, "invalid_codex_home"],
  [{ "config.toml": "hooks = { state = {} }\n" }, "invalid_codex_home"],
  [{ "config.toml": "[features]\nhooks = false\n" }, "hooks_disabled"],
])("%j is refused and left alone", async (files, reason) => {
  const scene = new Scene();
  writeFiles(scene.codexHome, files);
  expect(await scene.governor("default-enable")).toMatchObject({ exitCode: 2, json: { reason } });
  expect(homeFiles(scene)).toEqual(files);
});

test("another build is installed only by an upgrade, which rolls back when it fails", async () => {
  const scene = new Scene();
  const { launcher, runtime, runtime_sha256 } = (await scene.governor("default-enable")).json;
  const [installed, runtimes] = [scene.read(launcher), () => readdirSync(dirname(dirname(runtime)))];
  const next = otherBuild(scene);
  expect(next("default-enable")).toMatchObject({ exitCode: 3, json: { status: "upgrade_required" } });

  appendFileSync(launcher, "# changed\n");
  expect(next("default-upgrade", ...OWNER).json).toMatchObject({
    reason: "entry_changed",
    error: expect.stringContaining(launcher),
  });
  writeFiles("/", { [launcher]: installed });

  // A file where the receipts go makes the last step fail.
  writeFiles(scene.state, { receipts: "" });
  expect(next("default-upgrade", ...OWNER).exitCode).not.toBe(0);
  expect([scene.read(launcher), runtimes()]).toEqual([installed, [runtime_sha256]]);
  rmSync(join(scene.state, "receipts"));

  const { json: receipt } = next("default-upgrade", ...OWNER);
  expect(receipt).toMatchObject({
    status: "upgraded",
    previous_runtime_sha256: runtime_sha256,
    owner_authorization_ref: "ticket-7",
  });
  expect(runtimes()).toEqual([receipt.runtime_sha256]);
  expect(scene.read(launcher)).toContain(receipt.runtime_sha256);
  expect(
    (await scene.governor("receipt", "verify", join(receipt.output_dir, "terminal-receipt.json"))).json.status,
  ).toBe("verified");
});

test("no variable turns the installed hook off", async () => {
  const scene = new Scene();
  const { launcher } = (await scene.governor("default-enable")).json;
  const elsewhere = join(scene.folder, "elsewhere");
  writeFiles(elsewhere, { "governor/entry.json": '{"enrolled_only": true}' });
  const env = {
    ...scene.env,
    BUN_BE_BUN: "1",
    GOVERNOR_HOOK_TOKEN: "x",
    GOVERNOR_HOME: elsewhere,
    CODEX_HOME: elsewhere,
    TMPDIR: scene.root,
  };
  const { stdout } = Bun.spawnSync([launcher, "hook-guard"], {
    env,
    stdin: Buffer.from(eventFor(scene, bash("touch x"))),
  });
  expect(stdout.toString()).toContain("is not enrolled");
});

test("--enrolled-only leaves other repositories alone, but not one inside an enrolled one", async () => {
  const scene = new Scene();
  mkdirSync(join(scene.root, "inner"));
  scene.git("init", "-q", "inner");
  await scene.governor("default-enable", "--enrolled-only");
  expect(await refusalOf(scene, bash("touch x inner/x && npm test"))).toBeUndefined();
  expect(await refusalOf(scene, bash("governor default-disable"))).toContain("for the Owner alone");
  await scene.enroll();
  expect(await refusalOf(scene, bash("touch inner/x"))).toContain("No task holds a lease");
});

test("--governor-repo closes other projects while that checkout is ahead or missing", async () => {
  const [scene, source] = [await leased(), new Scene()];
  const [write, writeSource] = [edit({ "src/a": "x" }), { ...edit({ "src/a": "x" }), cwd: source.root }];
  await scene.governor("default-enable", "--governor-repo", source.root);
  source.git("pack-refs", "--all");
  expect(await refusalOf(scene, write)).toBeUndefined();

  source.commit();
  expect(await refusalOf(scene, write)).toContain("is ahead of the installed runtime");
  for (const call of [bash("ls"), writeSource]) expect(await refusalOf(scene, call)).toBeUndefined();
  expect((await scene.governor("default-enable")).json.status).toBe("upgrade_required");
  await scene.governor("default-upgrade", ...OWNER);
  expect(await refusalOf(scene, write)).toBeUndefined();

  source.write({ "src/new.ts": "" });
  expect(await refusalOf(scene, write)).toContain("is ahead");
  rmSync(source.root, { recursive: true });
  expect(await refusalOf(scene, write)).toContain("is missing");
});
