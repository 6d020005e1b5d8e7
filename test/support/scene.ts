// A user's machine in miniature: a home folder with a repository, Governor's state and a Codex home of its own.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { trustHash } from "../../src/codex/hooks.ts";
import { findCodex } from "../../src/codex/locate.ts";
import { type ModelRequest, type Reply, startScriptedModel } from "../../src/codex/scripted-model.ts";
import { toml } from "../../src/codex/settings.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { removeTree } from "../../src/process/files.ts";
import { inOrder, type Step, textOf } from "./script.ts";

export const PROJECT = resolve(import.meta.dir, "../..");
export const GOVERNOR = process.env.GOVERNOR_TEST_BINARY ?? join(PROJECT, "dist/governor");
export const CODEX = process.env.GOVERNOR_TEST_CODEX ?? join(PROJECT, "node_modules/.bin/codex");
/** `overlay`, `copy`, or `moved`: the copy at another path that a machine without bubblewrap gets, as on macOS. */
const MODE = process.env.GOVERNOR_TEST_WORKSPACE ?? "overlay";
export const IS_MOVED = MODE === "moved";
export const WORKSPACE = IS_MOVED ? "copy" : MODE;

export const BROKEN = "echo 4\n";
export const FIXED = "echo 5\n";
export const FILES = {
  "src/sum.sh": BROKEN,
  "test/sum.test.sh": 'got=$(sh src/sum.sh)\n[ "$got" = 5 ] || { echo "expected 5, got $got"; exit 1; }\n',
  "README.md": "# Sum\n",
  ".gitignore": "build/\n",
};
export const POLICY = {
  owner_authorization_ref: "owner:test",
  allowed_paths: ["."],
  acceptance_definitions: [{ acceptance_id: "unit", argv: ["sh", "test/sum.test.sh"] }],
};
export const CAPSULE = { owner_request_ref: "ticket-1", result: "The sum is 5.", deliverable_paths: ["src"] };

let resources = new DisposableStack();

export function removeScenes() {
  resources.dispose();
  resources = new DisposableStack();
}

/** By default not below /tmp, where Codex refuses to keep its helper programs. */
export function scratchFolder(parent = "/var/tmp") {
  const folder = realpathSync(mkdtempSync(join(parent, "governor-test-")));
  resources.defer(() => removeTree(folder));
  return folder;
}

export function writeFiles(root: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(resolve(root, path)), { recursive: true });
    writeFileSync(resolve(root, path), content);
  }
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string;
}

export class Scene {
  readonly folder = scratchFolder();
  readonly home = join(this.folder, "home");
  readonly state = join(this.home, ".local/state/governor");
  readonly codexHome = join(this.home, ".codex");
  root = join(this.home, "app");
  readonly env: Record<string, string | undefined> = {
    PATH: `${dirname(CODEX)}:${process.env.PATH}`,
    HOME: this.home,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    npm_config_update_notifier: "false",
  };
  /** What the model has been asked since `model` was last called. */
  requests: ModelRequest[] = [];
  private documents = 0;

  /** A repository with these files in one commit, not yet enrolled. */
  constructor(files: Record<string, string | Uint8Array> = FILES, { commit = true } = {}) {
    mkdirSync(this.codexHome, { recursive: true });
    mkdirSync(this.root);
    writeFiles(this.home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n" });
    if (IS_MOVED) this.hideBubblewrap();
    this.git("init", "-q", "-b", "main");
    this.write(files);
    if (commit) this.commit();
  }

  write(files: Record<string, string | Uint8Array>) {
    writeFiles(this.root, files);
  }

  read(path: string) {
    return readFileSync(resolve(this.root, path), "utf8");
  }

  has(path: string) {
    return existsSync(resolve(this.root, path));
  }

  /** Runs a program in the repository, and throws when it fails. */
  run(...argv: string[]) {
    const result = Bun.spawnSync(argv, { cwd: this.root, env: this.env });
    if (!result.success) throw new Error(`${argv.join(" ")} failed: ${result.stderr}${result.stdout}`);
    return result.stdout.toString();
  }

  git(...args: string[]) {
    return this.run("git", ...args);
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", "Work");
  }

  /** Saves a document outside the repository and gives its path. */
  document(content: object | string, name = `document-${++this.documents}.json`) {
    writeFiles(this.folder, { [name]: typeof content === "string" ? content : JSON.stringify(content, null, 2) });
    return join(this.folder, name);
  }

  /** Saves an executable outside the repository and gives its path. */
  program(name: string, source: string) {
    const path = this.document(source, `bin/${name}`);
    chmodSync(path, 0o755);
    return path;
  }

  /** Behind a wrapper, Codex's package and the bubblewrap in it are out of Governor's sight. */
  hideBubblewrap() {
    const wrapper = this.program("codex", `#!/bin/sh\nexec "${findCodex(CODEX)?.executable}" "$@"\n`);
    this.env.PATH = `${dirname(wrapper)}:${this.env.PATH}`;
    return this;
  }

  ledger() {
    return resources.adopt(new Ledger(this.state), (ledger) => ledger.close());
  }

  /** Starts the compiled binary. `done` gives its exit code, its output, and its output parsed as JSON. */
  spawn(args: string[], { cwd = this.root, env, stdin }: RunOptions = {}) {
    const child = Bun.spawn([GOVERNOR, ...args], {
      cwd,
      env: { ...this.env, ...env },
      // Left open, as a careless caller would leave it.
      stdin: stdin === undefined ? "pipe" : Buffer.from(stdin),
      stderr: "pipe",
    });
    resources.defer(() => child.kill("SIGKILL"));
    const done = Promise.all([child.stdout.text(), child.stderr.text(), child.exited]).then(
      ([stdout, stderr, exitCode]) => ({
        stdout,
        stderr,
        exitCode,
        json: stdout.startsWith("{") ? JSON.parse(stdout) : undefined,
      }),
    );
    return { child, done };
  }

  governor(...args: string[]) {
    return this.spawn(args).done;
  }

  async enroll(policy: object = {}) {
    const result = await this.governor("enroll", this.document({ ...POLICY, ...policy }));
    if (result.exitCode !== 0) throw new Error(result.stdout);
    return this;
  }

  /** Points this scene's Codex at a scripted model. A null `slug` is Codex's default, which uses code mode. */
  model(
    script: Step[] | ((request: ModelRequest) => Reply | Promise<Reply>),
    { slug = "gpt-5.5" as string | null, config = "" } = {},
  ) {
    const reply = Array.isArray(script) ? inOrder(script) : script;
    this.requests = [];
    const model = resources.use(
      startScriptedModel((request) => {
        this.requests.push(request);
        return reply(request);
      }),
    );
    const settings = Object.entries({ ...model.settings, ...(slug && { model: slug }) });
    writeFiles(this.codexHome, {
      "config.toml": `${settings.map(([key, value]) => `${key} = ${toml(value)}\n`).join("")}${config}`,
    });
  }

  /** Gives Codex a PreToolUse hook of the user's, and returns the line of config.toml that trusts it. */
  userHook(command: string) {
    const handler = { type: "command", command, timeout: 30, async: false };
    writeFiles(this.codexHome, { "hooks.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [handler] }] } }) });
    const key = `${this.codexHome}/hooks.json:pre_tool_use:0:0`;
    return `hooks.state."${key}".trusted_hash = "${trustHash("PreToolUse", handler)}"\n`;
  }

  /** All that the model had been shown by its latest request. */
  get told() {
    return textOf(this.requests.at(-1));
  }

  startExecute(capsule: object = {}, ...flags: string[]) {
    const workspace = flags.includes("--workspace") ? [] : ["--workspace", WORKSPACE];
    return this.spawn(["execute", this.document({ ...CAPSULE, ...capsule }), ...workspace, ...flags]);
  }

  /** Runs one task with the real Codex following a script. `json` is the receipt. */
  execute(script: Step[], capsule: object = {}, ...flags: string[]) {
    this.model(script);
    return this.startExecute(capsule, ...flags).done;
  }
}

export const enrolled = (policy: object = {}, files: Record<string, string | Uint8Array> = {}) =>
  new Scene({ ...FILES, ...files }).enroll(policy);

/** A file in a receipt's output folder. */
export const artifact = (receipt: { output_dir: string }, name: string) =>
  readFileSync(join(receipt.output_dir, name), "utf8");

export async function until<Value>(probe: () => Value | Promise<Value>, patienceMs = 30_000, pollMs = 10) {
  for (const giveUpAt = Date.now() + patienceMs; Date.now() < giveUpAt; await Bun.sleep(pollMs)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${probe}`);
}
