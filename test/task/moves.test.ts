import { expect, test } from "bun:test";
import { join } from "node:path";
import { enrolled, FIXED } from "../support/scene.ts";
import { patch, say, unseen } from "../support/script.ts";

const fix = () => patch({ "src/sum.sh": FIXED });
const named = (...names: string[]) => Object.fromEntries(names.map((name) => [`src/${name}`, `${name}\n`]));

test("a file moved to where nothing lands is not deleted", async () => {
  const files = { ...named("ignored", "scratch", "litter", "renamed", "pkg/code.py"), "src/pkg/__init__.py": "" };
  const scene = await enrolled({ scratch_paths: ["out"] }, { ...files, ".gitignore": "build/\n*.bak\n" });
  const script = `mkdir -p build/deep out node_modules; cd src
    mv ignored ../build/deep/other; mv scratch ../out; mv litter ../node_modules; mv renamed renamed.bak; mv pkg ../build`;
  const { json: receipt } = await scene.execute([fix(), unseen(script)]);
  expect(receipt).toMatchObject({
    status: "closed",
    changed_paths: ["src/sum.sh"],
    discarded_paths: Object.keys(files).sort(),
  });
  expect(scene.git("status", "--porcelain", "--ignored")).toBe(" M src/sum.sh\n");
  expect(scene.told).toContain("src/ignored (now at build/deep/other)");
});

test("a deletion still lands when a build has a copy, a namesake or an empty file", async () => {
  const scene = await enrolled({}, { ...named("old-name", "built", "index.js", "copied"), "src/__init__.py": "" });
  scene.write({ "build/built": "built\n" });
  const script = `mv src/old-name src/new-name; cp src/new-name src/built src/copied src/__init__.py build
    echo compiled > build/index.js; rm src/built src/index.js src/copied src/__init__.py`;
  const { json: receipt } = await scene.execute([fix(), unseen(script), say(), unseen("rm build/copied")]);
  expect(scene.told).toContain("src/copied (now at build/copied)");
  expect(receipt).toMatchObject({ status: "closed", discarded_paths: [] });
  expect(scene.run("ls", "src")).toBe("new-name\nsum.sh\n");
});

test("a move that copies and removes is one too, whatever the file's size or mode", async () => {
  const scene = await enrolled({}, { "src/large": new Uint8Array(9 * 1024 * 1024), ...named("program") });
  scene.run("chmod", "+x", "src/program");
  const script = "mkdir build; cp src/large build; cat src/program > build/other; rm src/large src/program";
  const { json: receipt } = await scene.execute([fix(), unseen(script)]);
  expect(receipt).toMatchObject({ changed_paths: ["src/sum.sh"], discarded_paths: ["src/large", "src/program"] });
});

test("a move to the temp folder, or to an ignored path with an edit, is a deletion that its patch undoes", async () => {
  const scene = await enrolled({}, named("aside", "edited"));
  const script = 'mv src/aside "$TMPDIR"; mkdir build; mv src/edited build; echo more >> build/edited';
  const { json: receipt } = await scene.execute([fix(), unseen(script)]);
  expect(receipt.status).toBe("closed");
  expect(scene.git("status", "--porcelain")).toBe(" D src/aside\n D src/edited\n M src/sum.sh\n");
  scene.git("apply", "-R", join(receipt.output_dir, "changes.patch"));
  expect(scene.git("status", "--porcelain")).toBe("");
});
