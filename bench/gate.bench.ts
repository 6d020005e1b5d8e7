// The time that the gate adds to a call inside the real Codex. Four Codex processes that differ only in their
// PreToolUse hook take turns at the same calls. The gated one asks the socket of a real `governor execute`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codexAgent } from "../src/codex/agent.ts";
import { hookSettings, type SocketAddress, TOKEN_VARIABLE, trustHash } from "../src/codex/hooks.ts";
import { requireCodex } from "../src/codex/locate.ts";
import { type ModelRequest, type Reply, startScriptedModel } from "../src/codex/scripted-model.ts";
import type { Setting } from "../src/codex/settings.ts";
import { gateDecided } from "../src/gate/decisions.ts";
import { CODEX, enrolled, type Scene, until } from "../test/support/scene.ts";
import { code, patchText, silence, textOf } from "../test/support/script.ts";
import { type Figure, median } from "./measure.ts";

const ROUNDS = 24;
const CALLS_A_ROUND = 30;
/** Code-mode calls, which follow one another with no model request between them. `n` makes each a new one. */
const CALLS = {
  "clock call": "tools.clock__curr_time({ n })",
  patch: `tools.apply_patch(${JSON.stringify(patchText({ "src/sum.sh": "echo N" }))}.replace("N", n))`,
  "shell command": 'tools.exec_command({ cmd: "cd src && echo " + n + " > sum.sh" })',
};

export default async function* (): AsyncGenerator<Figure> {
  const scene = await enrolled();
  await using socket = await idleTask(scene);
  const handler = { type: "command", command: "/bin/true", timeout: 30, async: false };
  const state = {
    ...(hookSettings(socket)["hooks.state"] as object),
    "/<session-flags>/config.toml:pre_tool_use:0:0": { trusted_hash: trustHash("PreToolUse", handler) },
  };
  await using bare = await startCodex(scene, socket, { "hooks.PreToolUse": [] });
  await using command = await startCodex(scene, socket, {
    "hooks.PreToolUse": [{ hooks: [handler] }],
    "hooks.state": state,
  });
  await using gated = await startCodex(scene, socket, {});
  await using emptySocket = Bun.spawn([process.execPath, join(import.meta.dir, "empty-socket.ts")]);
  const { value: address } = await emptySocket.stdout.getReader().read();
  await using empty = await startCodex(scene, JSON.parse(new TextDecoder().decode(address)), {});
  const ledger = scene.ledger();

  for (const [name, call] of Object.entries(CALLS)) {
    const before = ledger.head().seq;
    const [reference = 0, gate = 0, floor = 0] = await addedTimes([bare, command, gated, empty], call);
    const allowed = ledger.recent(gateDecided).filter(({ seq, data }) => seq > before && data.decision === "ALLOW");
    if (allowed.length !== ROUNDS * (CALLS_A_ROUND + 1))
      throw new Error(`The gate allowed ${allowed.length} of the ${name}s.`);
    const beside = { unit: "ms", reference: { name: "a /bin/true hook", value: reference } } as const;
    yield {
      name: `Time that the gate adds to a ${name} in Codex, ledger write included`,
      value: gate,
      ...beside,
      target: 0.5,
    };
    yield { name: "Of that, the round trip to a socket that judges nothing", value: floor, ...beside };
  }
}

/**
 * The milliseconds that each of the others adds to a call, over the first. Each starts a round in turn. Within a round
 * every call counts. Among rounds the median does, because one stall of the disk would outweigh all that is measured.
 * That also leaves out the ledger's checkpoint, which holds up one call in some eight hundred.
 */
async function addedTimes(codexes: Codex[], call: string): Promise<number[]> {
  const runs = codexes.map((codex) => ({ codex, times: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    const first = round % runs.length;
    for (const { codex, times } of [...runs.slice(first), ...runs.slice(0, first)])
      times.push((await codex.time(call, round)) / CALLS_A_ROUND);
  }
  const [bare = [], ...others] = runs.map(({ times }) => times);
  return others.map((times) => median(times.map((time, round) => time - (bare[round] ?? 0))));
}

interface Codex extends AsyncDisposable {
  /** The milliseconds of one round, as a whole, because a script's clock counts no less than one. */
  time(call: string, round: number): Promise<number>;
}

/**
 * A Codex that is stopped between its rounds. It watches /etc, so every process that another one starts would wake it,
 * and that would count against the command hook.
 */
async function startCodex(scene: Scene, socket: SocketAddress, settings: Record<string, Setting>): Promise<Codex> {
  let asked = Promise.withResolvers<ModelRequest>();
  let answer = Promise.withResolvers<Reply>();
  const model = startScriptedModel((request) => {
    answer = Promise.withResolvers();
    asked.resolve(request);
    return answer.promise;
  });
  const agent = codexAgent(requireCodex(CODEX), { ...model.settings, "hooks.PostModelRequest": [], ...settings });
  const { argv, env } = agent.launch({
    prompt: "",
    cwd: scene.root,
    temp: { host: scene.folder, inside: scene.folder },
    env: scene.env,
    access: null,
    socket,
  });
  const child = Bun.spawn(argv, { env, stdin: Buffer.from("Work."), stdout: "ignore", stderr: "ignore" });
  const nextRequest = async (): Promise<ModelRequest> => {
    const request = await Promise.race([asked.promise, child.exited]);
    if (typeof request === "number") throw new Error(`Codex ended early, with ${request}.`);
    asked = Promise.withResolvers();
    child.kill("SIGSTOP");
    return request;
  };
  await nextRequest();
  let rounds = 0;
  return {
    async time(call, round) {
      // The first call meets what is left of the model's request, and is not timed.
      const calls = `for (let at = 0; at <= ${CALLS_A_ROUND}; at++) { const n = ${round * 1000} + at; await ${call}; start ??= Date.now(); }`;
      child.kill("SIGCONT");
      answer.resolve(code(`let start; ${calls} text("took " + (Date.now() - start) + " ms")`));
      const said = textOf(await nextRequest());
      const times = [...said.matchAll(/took (\d+) ms/g)];
      if (times.length !== ++rounds) throw new Error(`The script for ${call} gave no time: ${said.slice(-500)}`);
      return Number(times.at(-1)?.[1]);
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      child.kill("SIGCONT");
      await child.exited;
      model[Symbol.dispose]();
    },
  };
}

/** The socket of a task whose own agent waits for a model that never answers, and is stopped like the others. */
async function idleTask(scene: Scene): Promise<SocketAddress & AsyncDisposable> {
  scene.model([silence], { slug: null });
  const { child, done } = scene.startExecute();
  await until(() => scene.requests.length);
  const about = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const agent = descendantsOf(child.pid).findLast((pid) => about(pid, "cmdline").includes("mcp_servers."));
  const url = agent && about(agent, "cmdline").match(/"url"="(http:[/\d.:]+)"/)?.[1];
  const token = agent && about(agent, "environ").match(`${TOKEN_VARIABLE}=(\\w+)`)?.[1];
  if (!agent || !url || !token) throw new Error("The task's Codex was not found.");
  process.kill(agent, "SIGSTOP");
  return {
    url,
    token,
    async [Symbol.asyncDispose]() {
      child.kill();
      await done;
    },
  };
}

function descendantsOf(pid: number): number[] {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
}
