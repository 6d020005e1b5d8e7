import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Analysis } from "../../../src/gate/shell/analysis.ts";
import { analyzeShell } from "../../../src/gate/shell/analyze.ts";
import { HOST_FILES } from "../../../src/gate/view.ts";

const FILES = [
  "a.txt",
  "b.txt",
  "my file",
  ".hidden",
  "package.json",
  "src/x.ts",
  "src/y.ts",
  "src/deep/z.ts",
  "node_modules/.bin/prettier",
];
const LINKS = { link: "src/x.ts", down: "src/deep", dangling: "src/new.ts" };

/** A small throwaway project. */
export function makeSandbox() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "shell-")));
  // Deep enough that a few steps up from the project are still inside the throwaway folder.
  const root = join(top, "1/2/3/4/5/project");
  for (const path of FILES) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `b ${path}\na\n`);
  }
  for (const folder of ["empty", ".git"]) mkdirSync(join(root, folder));
  for (const [path, target] of Object.entries(LINKS)) symlinkSync(target, join(root, path));
  const variables = { HOME: join(root, "../home"), TMPDIR: join(root, "../tmp") };
  for (const folder of Object.values(variables)) mkdirSync(folder);
  return {
    root,
    variables,
    analyze: (script: string): Analysis => analyzeShell(script, { cwd: root, variables, files: HOST_FILES }),
    /** Every path, with a text that differs after any change to it. */
    snapshot: () => snapshotOf(top, new Map()),
    /** `-` marks a deletion, `+` a new folder, and `/**` all that lies beneath. */
    describe: ({ writes }: Analysis) =>
      writes.map(
        ({ path, action, recursive }) =>
          `${{ write: "", delete: "-", folder: "+" }[action]}${relative(root, path)}${recursive ? "/**" : ""}`,
      ),
    remove: () => rmSync(top, { recursive: true, force: true }),
  };
}

function snapshotOf(folder: string, entries: Map<string, string>): Map<string, string> {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path, { bigint: true });
    const content = stats.isSymbolicLink() ? readlinkSync(path) : stats.isFile() ? readFileSync(path, "latin1") : "";
    entries.set(path, stats.isDirectory() ? "folder" : `${stats.ino} ${stats.mode} ${stats.mtimeNs} ${content}`);
    if (stats.isDirectory()) snapshotOf(path, entries);
  }
  return entries;
}
