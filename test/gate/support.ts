import { Database } from "bun:sqlite";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ToolCall } from "../../src/codex/hooks.ts";
import { writeRules } from "../../src/documents/write-rules.ts";
import { gateDecided } from "../../src/gate/decisions.ts";
import { openGate } from "../../src/gate/gate.ts";
import { liveTasks } from "../../src/ledger/tasks.ts";
import { statOf } from "../../src/process/files.ts";
import { CAPSULE, CODEX, enrolled, GOVERNOR, type Scene } from "../support/scene.ts";
import { patchText } from "../support/script.ts";

export const TOKEN = `ghp_${"a1B2".repeat(9)}`;

export const bash = (command: string) => ({ tool: "Bash", input: { command } });
export const edit = (files: Record<string, string | null>) => ({
  tool: "apply_patch",
  input: { command: patchText(files) },
});
export const tool = (name: string, input: object = {}) => ({ tool: name, input });

type Call = Pick<ToolCall, "tool" | "input"> & Partial<ToolCall>;

export async function startTask(scene: Scene, capsule: object = {}) {
  const { json } = await scene.governor("prepare", scene.document({ ...CAPSULE, ...capsule }));
  const started = await scene.governor("start", json.task_hash);
  if (started.exitCode !== 0) throw new Error(JSON.stringify(json) + started.stdout);
  return scene;
}

/** A repository with a task on the manual route. */
export async function leased(policy: object = {}, capsule: object = {}, files: Record<string, string> = {}) {
  return startTask(await enrolled(policy, files), capsule);
}

export function eventFor(scene: Scene, { tool, input, cwd = scene.root, bySubagent }: Call) {
  const agent = bySubagent && { agent_id: "child" };
  return JSON.stringify({ hook_event_name: "PreToolUse", tool_name: tool, tool_input: input, cwd, ...agent });
}

/** What the compiled `hook-guard` answers: its refusal, or undefined when the call may run. */
export async function refusalOf(scene: Scene, call: Call | string, env = {}): Promise<string | undefined> {
  const stdin = typeof call === "string" ? call : eventFor(scene, call);
  const { json, exitCode, stderr } = await scene.spawn(["hook-guard"], { stdin, env }).done;
  if (exitCode !== 0 || !json) throw new Error(`hook-guard ended with ${exitCode}: ${stderr}`);
  return json.hookSpecificOutput?.permissionDecisionReason;
}

export async function logOf(scene: Scene, ...flags: string[]) {
  return (await scene.governor("gate", "log", ...flags)).json.decisions;
}

/** Puts a call to the compiled `hook-guard`, and gives its refusal together with the last record in `gate log`. */
export async function heard(scene: Scene, call: Call | string) {
  const refusal = await refusalOf(scene, call);
  return { ...(await logOf(scene, "--limit", "1"))[0], refusal };
}

/** Works on the ledger's file as a tool other than Governor would. */
export function alterLedger(scene: Scene, sql: string) {
  using database = new Database(join(scene.state, "ledger.sqlite"));
  database.run(`PRAGMA busy_timeout = 10000; ${sql}`);
}

/** Permissions do not stop root. SQLite only reads a file whose header asks for a later writer, whoever opens it. */
export function makeLedgerReadOnly(scene: Scene) {
  alterLedger(scene, "PRAGMA wal_checkpoint(TRUNCATE)");
  const file = join(scene.state, "ledger.sqlite");
  writeFileSync(file, readFileSync(file).fill(3, 18, 19));
}

/** The gate that `execute` would open for the scene's task, with the checkout as its view. `judge` gives the record. */
export function supervisedGate(scene: Scene, { policy = {}, capsule = {}, task: changes = {} } = {}) {
  const ledger = scene.ledger();
  const [real] = liveTasks(ledger);
  const task = {
    ...real,
    task_hash: crypto.randomUUID(),
    route: "execute" as const,
    policy: { ...real.policy, ...policy },
    capsule: { ...real.capsule, ...capsule },
    ...changes,
  };
  const locate = (path: string) => statOf(join(scene.root, path)) && join(scene.root, path);
  const view = { root: scene.root, temp: "/tmp", locate };
  const gate = openGate({ ledger, task, rules: writeRules(task.policy, task.capsule), view, laneId: null });
  const records = () => ledger.all(gateDecided, task.task_hash).map(({ data }) => data);
  function judge(call: Call) {
    const answer = gate.judge({ cwd: scene.root, bySubagent: false, ...call });
    return { ...records().at(-1), ...answer };
  }
  return { gate, judge, records, ledger, task };
}

/** The real Codex, started as a user would start it, with no supervisor. */
export async function runCodex(scene: Scene, ...flags: string[]) {
  const argv = [CODEX, "exec", "--json", "-s", "danger-full-access", ...flags, "Work."];
  const child = Bun.spawn(argv, { cwd: scene.root, env: scene.env, stdin: "ignore", stdout: "ignore", stderr: "pipe" });
  const [complaint, exitCode] = await Promise.all([child.stderr.text(), child.exited]);
  if (exitCode !== 0) throw new Error(`Codex ended with ${exitCode}: ${complaint}`);
}

/** Runs a copy of the binary that has another hash. */
export function otherBuild(scene: Scene) {
  const path = join(scene.folder, "governor-next");
  copyFileSync(GOVERNOR, path);
  appendFileSync(path, "\0");
  return (...args: string[]) => {
    const { stdout, exitCode } = Bun.spawnSync([path, ...args], { env: scene.env });
    return { json: JSON.parse(stdout.toString()), exitCode };
  };
}
