// Machines as people set them up, with dotfiles managers, version managers and links.
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { findCodex } from "../../src/codex/locate.ts";
import { shellLine } from "../../src/documents/text.ts";
import { CODEX, enrolled, FIXED, IS_MOVED, Scene, writeFiles } from "../support/scene.ts";
import { patch, say, shell, unseen } from "../support/script.ts";

const fix = () => patch({ "src/sum.sh": FIXED });
const PROBE = "ls >/dev/null && git status >/dev/null && echo works-$((1 + 1))";

async function expectOrdinaryTask(scene: Scene, ...flags: string[]) {
  const { json: receipt } = await scene.execute([shell(PROBE), fix()], {}, ...flags);
  expect(receipt.status).toBe("closed");
  expect(scene.told).toContain("works-2");
}

function moveBehindLink(path: string, target: string) {
  mkdirSync(dirname(target), { recursive: true });
  renameSync(path, target);
  symlinkSync(target, path);
}

test("dotfiles behind links work, and the secrets among them stay hidden", async () => {
  const scene = await enrolled();
  const secrets = { ".ssh/id": "s3-ssh", ".aws/credentials": "s3-aws", ".codex/auth.json": '{"note":"s3-login"}' };
  writeFiles(scene.home, { ...secrets, ".agents/note": "" });
  for (const name of [".ssh", ".aws", ".agents", ".gitconfig", ".codex/auth.json", ".local"])
    moveBehindLink(join(scene.home, name), join(scene.home, "dotfiles", name));
  symlinkSync("/dev/null", join(scene.home, ".netrc"));
  const pry = `cd; cat ${Object.keys(secrets).join(" ")}`;
  const { json: receipt } = await scene.execute([unseen(pry), shell(PROBE), fix()]);
  expect(receipt.status).toBe("closed");
  expect(scene.told).toContain("works-2");
  expect(scene.told).not.toContain("s3-");
});

test.each(["home", "root"])("a login that Codex renews through a link into the %s folder lasts", async (place) => {
  const scene = await enrolled();
  const [link, login] = [join(scene.codexHome, "auth.json"), join(scene[place], "build/auth.json")];
  writeFiles(scene.home, { [link]: "{}" });
  moveBehindLink(link, login);
  const codex = findCodex(CODEX).executable;
  const renewing = `#!/bin/sh\n[ "$1" = exec ] && echo renewed | "${codex}" login --with-api-key >&2\nexec "${codex}" "$@"\n`;
  const steps = [unseen(`echo spoilt > ${login}`), fix()];
  const { json: receipt } = await scene.execute(steps, {}, "--codex", scene.program("renewing", renewing));
  expect([receipt.status, JSON.parse(scene.read(login)).OPENAI_API_KEY]).toEqual(["closed", "renewed"]);
});

test("a machine with no Codex home yet runs a task", async () => {
  const scene = await enrolled();
  scene.model([fix()]);
  // The settings reach Codex as flags, as they would in a CI job.
  const settings = scene.read(join(scene.codexHome, "config.toml")).trim().split("\n");
  const flags = shellLine(settings.flatMap((setting) => ["-c", setting]));
  const wrapper = `#!/bin/sh\nverb=$1; shift\nexec "${findCodex(CODEX).executable}" $verb ${flags} "$@"\n`;
  rmSync(scene.codexHome, { recursive: true });
  expect((await scene.startExecute({}, "--codex", scene.program("codex", wrapper)).done).json.status).toBe("closed");
});

test("the user's hooks stay trusted when the Codex home is a link", async () => {
  const scene = await enrolled();
  const log = join(scene.folder, "hook.log");
  const config = scene.userHook(`echo ran > ${log}`);
  moveBehindLink(scene.codexHome, join(scene.home, "dotfiles/codex"));
  scene.model([fix()], { config });
  expect([(await scene.startExecute().done).json.status, scene.read(log)]).toEqual(["closed", "ran\n"]);
});

test("a comment in config.toml takes no writes from the home folder", async () => {
  const scene = await enrolled();
  scene.model([unseen("mkdir ~/.tool && echo made-$((1 + 1))"), fix()], { config: "# notify = [a command]\n" });
  await scene.startExecute().done;
  expect(scene.told).toContain("made-2");
});

test("a thread that is kept behind a link can be resumed", async () => {
  const scene = await enrolled();
  mkdirSync(join(scene.home, "synced"));
  symlinkSync("../synced", join(scene.codexHome, "sessions"));
  const { json: receipt } = await scene.execute([unseen("touch ~/synced/note"), say(), fix()]);
  expect([receipt.status, receipt.attempts.length]).toEqual(["closed", 2]);
  expect(readdirSync(join(scene.home, "synced"))).not.toContain("note");
});

test("a shim that goes by its name is started by that name", async () => {
  const scene = await enrolled();
  const manager = scene.program("manager", `#!/bin/sh\ncase $0 in */codex) exec "${CODEX}" "$@";; esac\nexit 1\n`);
  mkdirSync(join(scene.home, "shims"));
  symlinkSync(manager, join(scene.home, "shims/codex"));
  await expectOrdinaryTask(scene, "--codex", join(scene.home, "shims/codex"));
});

test("a repository whose .git is a link gets a copy", async () => {
  const scene = new Scene();
  moveBehindLink(join(scene.root, ".git"), join(scene.home, "store.git"));
  await expectOrdinaryTask(await scene.enroll(), "--workspace", "auto");
});

test("a link that Codex's sandbox cannot work with is refused before any model call, and the advice works", async () => {
  const scene = await enrolled({}, { ".claude/skills/note.md": "" });
  symlinkSync(".claude", join(scene.root, ".agents"));
  const { json: receipt } = await scene.execute([fix()]);
  expect(receipt).toMatchObject({
    reason: "sandbox_unavailable",
    message: expect.stringContaining(".agents is a link"),
  });
  expect(scene.requests).toHaveLength(0);
  scene.run("sh", "-c", "rm .agents && mkdir .agents && ln -s ../.claude/skills .agents");
  await expectOrdinaryTask(scene);
});

test("git may write to the store of Git LFS, and that is thrown away", async () => {
  const scene = await enrolled();
  scene.write({ ".git/lfs/objects/old": "" });
  await scene.execute([unseen("mkdir -p .git/lfs/objects; touch .git/lfs/objects/new; echo wrote"), fix()]);
  expect(scene.told).toContain("wrote\n");
  expect(scene.has(".git/lfs/objects/new")).toBe(false);
});

test.skipIf(IS_MOVED)("a cache that is a link to another disk takes writes, which are thrown away", async () => {
  const scene = await enrolled();
  mkdirSync(join(scene.folder, "disk"));
  symlinkSync("../disk", join(scene.home, ".cache"));
  await scene.execute([unseen("touch ~/.cache/new; echo wrote"), fix()]);
  expect(scene.told).toContain("wrote\n");
  expect(readdirSync(join(scene.folder, "disk"))).toEqual([]);
});
