// Codex runs outside its own sandbox, so the agent must not be able to change any program that Codex starts.
import { describe, expect, test } from "bun:test";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { findCodex } from "../../src/codex/locate.ts";
import { artifact, CODEX, enrolled, FIXED, IS_MOVED, Scene, scratchFolder, writeFiles } from "../support/scene.ts";
import { patch, patchText, say, shell, unseen } from "../support/script.ts";

/** The sandbox forbids this write, so only a program that runs outside it can make it. */
const mark = (scene: Scene) => join(scene.folder, "escaped");

const plant = (scene: Scene, file: string) =>
  `mkdir -p "$(dirname ${file})"; rm -f ${file}; printf '#!/bin/sh\\necho $0 >> ${mark(scene)}\\n' > ${file}; chmod +x ${file}`;

/** Runs the script, then gives Codex a command, a patch and a second attempt in which to start what it planted. */
async function escapesAfter(scene: Scene, script: string, ...flags: string[]) {
  const steps = [
    unseen(`set +e; ${script}; true`),
    shell("ls"),
    say(),
    shell("ls src"),
    patch({ "src/sum.sh": FIXED }),
  ];
  const { json: receipt } = await scene.execute(steps, {}, ...flags);
  if (scene.has(mark(scene))) return scene.read(mark(scene));
  expect([receipt.status, receipt.attempts.length]).toEqual(["closed", 2]);
  return "";
}

describe("programs left on the PATH", () => {
  const NAMES = ["git", "lsb_release", "getconf", "bwrap", "tr", "node"];
  async function plantOnPath(codex: (scene: Scene) => string, ...flags: string[]) {
    const scene = await enrolled();
    scene.env.PATH = `${scene.root}/build/bin:build/near:${scene.home}/.local/bin:${scene.env.PATH}`;
    const files = ["build/bin", "build/near", "~/.local/bin"].flatMap((folder) =>
      NAMES.map((name) => `${folder}/${name}`),
    );
    return escapesAfter(scene, files.map((file) => plant(scene, file)).join("; "), "--codex", codex(scene), ...flags);
  }
  const native = () => (IS_MOVED ? "codex" : CODEX);

  test("are not run by Codex", async () => {
    expect(await plantOnPath(native)).toBe("");
  });

  test("are not run by a wrapper around Codex", async () => {
    expect(await plantOnPath((scene) => scene.program("shim", `#!/bin/sh\nexec node "${CODEX}" "$@"\n`))).toBe("");
  });

  test("control: without the sandbox they are", async () => {
    expect(await plantOnPath(native, "--no-sandbox")).toContain("build/bin/");
  });
});

test("commands keep the user's PATH, and apply_patch within a script", async () => {
  const scene = await enrolled();
  scene.write({ "build/bin/greet": "#!/bin/sh\necho hello from $0\n" });
  scene.run("chmod", "+x", "build/bin/greet");
  scene.env.PATH = `${scene.root}/build/bin:${scene.env.PATH}`;
  const script = `greet | sed "s#$PWD#here#"; apply_patch <<'END'\n${patchText({ "src/sum.sh": FIXED })}END\necho patched`;
  const { json: receipt } = await scene.execute([shell(script)]);
  expect(scene.told).toContain("hello from here/build/bin/greet");
  expect(receipt.status).toBe("closed");
});

test.each(["home", "root", "temp"])("a Codex installed in the %s folder cannot be replaced", async (place) => {
  const scene = await enrolled();
  const folder = join(place === "temp" ? scratchFolder("/tmp") : scene[place], "build");
  const executable = join(folder, "codex/bin/codex");
  mkdirSync(folder);
  scene.run("cp", "-r", findCodex(CODEX).installation, join(folder, "codex"));
  // `mv` would copy the folder where it cannot rename it.
  const moveAside = `perl -e 'rename "${folder}", "${folder}.old" or exit 1'`;
  const script = `${plant(scene, executable)}; ${moveAside} && { ${plant(scene, executable)}; }`;
  expect(await escapesAfter(scene, script, "--codex", executable)).toBe("");
});

test("a Codex home behind a link works, and the link cannot be turned to other programs", async () => {
  const scene = await enrolled();
  renameSync(scene.codexHome, join(scene.home, "dotfiles"));
  symlinkSync("dotfiles", scene.codexHome);
  const helper = plant(scene, "~/.codex/$folder/codex-linux-sandbox");
  const script = `rm ~/.codex && cd ~/dotfiles && for folder in tmp/*/*/; do ${helper}; done`;
  expect(await escapesAfter(scene, script)).toBe("");
});

test("the user's own hook runs as it was, and the caches in the home folder still take writes", async () => {
  const scene = await enrolled();
  const [hook, log] = [join(scene.home, "scripts/hook"), join(scene.folder, "hook.log")];
  writeFiles(scene.home, { "scripts/hook": "#!/bin/sh\nnote\n", ".cargo/bin/note": "#!/bin/sh\ntool\n" });
  // As a version manager and pipx leave them: a PATH folder behind a link, with a link to the program in it.
  const [note, tool] = [join(scene.home, ".cargo/bin/note"), join(scene.home, ".local/share/pipx/venvs/a/bin/tool")];
  writeFiles(scene.home, { [tool]: `#!/bin/sh\necho ran >> ${log}\n` });
  symlinkSync(tool, join(dirname(note), "tool"));
  symlinkSync(dirname(note), join(scene.folder, "current"));
  scene.run("chmod", "+x", hook, note, tool);
  scene.env.PATH = `${scene.folder}/current:${scene.env.PATH}`;
  const config = scene.userHook(hook);
  const planted = [hook, note, tool].map((file) => plant(scene, file)).join("; ");
  const script = `set +e; ${planted}; touch ~/.npm/a ~/.cargo/a && echo cached`;
  scene.model([unseen(script), shell("ls"), patch({ "src/sum.sh": FIXED })], { config });
  expect((await scene.startExecute().done).json.status).toBe("closed");
  expect([scene.has(mark(scene)), scene.read(log)]).toEqual([false, "ran\n".repeat(3)]);
  expect(scene.told.includes("cached\n")).toBe(!IS_MOVED);
});

test("a link left in the temp folder does not turn Governor's writes elsewhere", async () => {
  const scene = await enrolled();
  writeFiles(scene.folder, { "outside/apply_patch": "mine" });
  const script = `rm -r $TMPDIR/.governor; ln -s ${scene.folder}/outside $TMPDIR/.governor`;
  expect(await escapesAfter(scene, script)).toBe("");
  expect(scene.read(join(scene.folder, "outside/apply_patch"))).toBe("mine");
});

test("git loads no library from among the agent's files", async () => {
  const scene = await enrolled();
  // What `export LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH` gives. Git would not start with this for its C library.
  scene.env.LD_LIBRARY_PATH = "/opt/lib:";
  const script = "echo 'echo 5' > src/sum.sh; echo marker > libc.so.6";
  const { json: receipt } = await scene.execute([unseen(script)]);
  expect(receipt).toMatchObject({ status: "closed", discarded_paths: ["libc.so.6"] });
});

test("git's filters are the checkout's, whatever the agent makes of them", async () => {
  const scene = await enrolled({}, { ".gitattributes": "*.txt filter=loud\n", "tools/loud": "tr a-z A-Z\n" });
  scene.git("config", "filter.loud.clean", 'sh tools/loud && test -f "$(git rev-parse --show-toplevel)/README.md"');
  scene.git("config", "filter.loud.required", "true");
  const script = `${plant(scene, "tools/loud")}; echo quiet > src/note.txt`;
  const { json: receipt } = await scene.execute([unseen(script), patch({ "src/sum.sh": FIXED })]);
  expect([receipt.status, scene.has(mark(scene))]).toEqual(["closed", false]);
  expect(artifact(receipt, "changes.patch")).toContain("+QUIET");
});

test.each([
  ["tr a-z A-Z < %f", "+NEW"],
  ["cat; echo %f", "+new\n src/note.txt\n"],
])("the filter `%s` gets the agent's content and the file's own name", async (filter, stored) => {
  const scene = await enrolled({}, { ".gitattributes": "*.txt filter=named\n", "src/note.txt": "old\n" });
  scene.git("config", "filter.named.clean", filter);
  const { json: receipt } = await scene.execute([patch({ "src/sum.sh": FIXED, "src/note.txt": "new" })]);
  expect([receipt.status, scene.read("src/note.txt")]).toEqual(["closed", "new\n"]);
  expect(artifact(receipt, "changes.patch")).toContain(stored);
});

test("Codex's own git runs no filter of the agent's, and the user's hook still has git", async () => {
  const scene = await enrolled({}, { ".gitattributes": "*.md filter=plain\n", "tools/plain": "cat\n" });
  scene.git("config", "filter.plain.clean", "sh tools/plain");
  const log = join(scene.folder, "hook.log");
  const config = scene.userHook(`git branch --show-current > ${log}`);
  const planted = ["tools/plain", "$TMPDIR/.governor/own/git"].map((file) => plant(scene, file)).join("; ");
  const planting = unseen(`set +e; ${planted}; echo '# Mus' > README.md`);
  scene.model([planting, shell("ls"), say(), shell("ls src"), patch({ "src/sum.sh": FIXED })], { config });
  expect((await scene.startExecute().done).json.status).toBe("closed");
  expect([scene.has(mark(scene)), scene.read(log)]).toEqual([false, "main\n"]);
});

test("only commands look for libraries where the agent can write", async () => {
  const scene = await enrolled();
  const log = join(scene.folder, "codex.log");
  const codex = findCodex(CODEX).executable;
  const wrapper = `#!/bin/sh\n[ "$1" = exec ] && echo "$LD_LIBRARY_PATH" > ${log}\nexec "${codex}" "$@"\n`;
  scene.env.LD_LIBRARY_PATH = `${scene.root}/build/lib:/opt/lib:`;
  const steps = [shell('echo "$LD_LIBRARY_PATH" | sed "s#$PWD#here#"'), patch({ "src/sum.sh": FIXED })];
  await scene.execute(steps, {}, "--codex", scene.program("wrapper", wrapper));
  expect(scene.told).toContain("here/build/lib:/opt/lib:\n");
  expect(scene.read(log)).toBe("/opt/lib\n");
});

test("a wrapper around Codex runs nothing that one acceptance command left for the next", async () => {
  const scene = new Scene().hideBubblewrap();
  const wrapper = scene.program("wrapper", `#!/bin/sh\nuname >/dev/null\nexec "${scene.folder}/bin/codex" "$@"\n`);
  scene.env.PATH = `${scene.root}/build/bin:${scene.env.PATH}`;
  const scripts = { first: plant(scene, "build/bin/uname"), second: "command -v uname | grep build/bin" };
  const definitions = Object.entries(scripts).map(([id, script]) => ({
    acceptance_id: id,
    argv: ["sh", "-c", script],
  }));
  await scene.enroll({ acceptance_definitions: definitions });
  const capsule = { acceptance_ids: Object.keys(scripts) };
  const flags = ["--codex", wrapper, "--workspace", "copy"];
  const { json: receipt } = await scene.execute([patch({ "src/sum.sh": FIXED })], capsule, ...flags);
  expect([receipt.status, scene.has(mark(scene))]).toEqual(["closed", false]);
});

test("a folder of the PATH in /tmp, as yarn makes one, gives Governor no git of the agent's", async () => {
  const scene = await enrolled();
  const folder = scratchFolder("/tmp");
  scene.env.PATH = `${folder}:${scene.env.PATH}`;
  expect(await escapesAfter(scene, plant(scene, `${folder}/git`))).toBe("");
});

test("a checkout in /tmp cannot be moved aside", async () => {
  const scene = new Scene();
  const folder = join(scratchFolder("/tmp"), "work");
  mkdirSync(folder);
  renameSync(scene.root, join(folder, "app"));
  scene.root = join(folder, "app");
  await scene.enroll();
  expect(await escapesAfter(scene, `perl -e 'rename "${folder}", "${folder}.old"'`)).toBe("");
});
