import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findCodex } from "../src/codex/locate.ts";
import { sandboxSettings } from "../src/codex/sandbox.ts";
import { settingFlags } from "../src/codex/settings.ts";
import { receiptIssued } from "../src/receipts/receipt.ts";
import { fakeCodex } from "../test/support/processes.ts";
import { BROKEN, CAPSULE, CODEX, FIXED, GOVERNOR, type Scene, until, writeFiles } from "../test/support/scene.ts";
import { patch, say, silence } from "../test/support/script.ts";
import { type Figure, race } from "./measure.ts";
import { repositoryOf, SIZES } from "./repositories.ts";

const ROUNDS = 40;
const TARGETS: Record<number, number> = { 10: 1.1, 20000: 1.25 };
const DEFAULT_SANDBOX = ["-s", "workspace-write"];
const IDLE_SECONDS = 10;
const CLOCK_TICKS_PER_SECOND = 100;

export default async function* (): AsyncGenerator<Figure> {
  for (const files of SIZES) {
    const target = TARGETS[files];
    const scene = await repositoryOf(files);
    const times = await raceOnePatch(scene);
    const name = `\`execute\`, one patch, ${files.toLocaleString("en")} files`;
    yield { name, value: times.governed, unit: "ms", reference: { name: "`codex exec`", value: times.bare }, target };
    yield {
      name,
      value: times.governed,
      unit: "ms",
      reference: { name: "Codex without npm's launcher", value: times.native },
    };
    if (files === 10) yield* withLogin(scene, `${name}, with a Codex login`);
    if (files === 20_000) yield await idleLoad(scene);
  }
  yield* memory();
  yield* reactions();
}

/** With a file to hide, Codex starts a sandbox for each file that it reads. By default it lets commands read its login. */
async function* withLogin(scene: Scene, name: string): AsyncGenerator<Figure> {
  writeFiles(scene.codexHome, { "auth.json": '{"OPENAI_API_KEY":"scripted"}' });
  const access = {
    writable: [scene.root, "/tmp"],
    readOnly: [],
    hidden: [join(scene.codexHome, "auth.json")],
    network: false,
  };
  const peers = {
    "`codex exec` that hides its login too": settingFlags(sandboxSettings(access, scene.root)),
    "`codex exec`, whose commands can read the login": DEFAULT_SANDBOX,
  };
  for (const [peer, sandbox] of Object.entries(peers)) {
    const { governed, bare } = await raceOnePatch(scene, sandbox);
    yield { name, value: governed, unit: "ms", reference: { name: peer, value: bare }, target: TARGETS[10] };
  }
}

function raceOnePatch(
  scene: Scene,
  sandbox = DEFAULT_SANDBOX,
): Promise<Record<"governed" | "bare" | "native", number>> {
  let capsule = "";
  const before = (): void => {
    scene.write({ "src/sum.sh": BROKEN });
    scene.model([patch({ "src/sum.sh": FIXED }), say()]);
    capsule = scene.document({ ...CAPSULE, owner_request_ref: crypto.randomUUID() });
  };
  const run = async (...argv: string[]): Promise<void> => {
    const child = Bun.spawn(argv, {
      cwd: scene.root,
      env: scene.env,
      stdin: "ignore",
      stdout: "pipe",
      stderr: "ignore",
    });
    const [output] = await Promise.all([child.stdout.text(), child.exited]);
    if (scene.read("src/sum.sh") !== FIXED) throw new Error(`${argv[0]} did not make the change: ${output}`);
  };
  const bare = ["exec", "--json", ...sandbox, "-c", 'approval_policy="never"', CAPSULE.result];
  return race(ROUNDS, {
    governed: { before, run: () => run(GOVERNOR, "execute", capsule) },
    bare: { before, run: () => run(CODEX, ...bare) },
    native: { before, run: () => run(findCodex(CODEX)?.executable ?? "", ...bare) },
  });
}

async function idleLoad(scene: Scene): Promise<Figure> {
  scene.model([silence]);
  const { child, done } = scene.startExecute({ owner_request_ref: "idle" });
  await until(() => scene.requests.length > 0);
  await Bun.sleep(2000);
  const ticks = (): number => {
    const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(" ");
    return Number(fields[13]) + Number(fields[14]);
  };
  const start = ticks();
  await Bun.sleep(IDLE_SECONDS * 1000);
  const value = (100 * (ticks() - start)) / CLOCK_TICKS_PER_SECOND / IDLE_SECONDS;
  child.kill();
  await done;
  return { name: "Supervisor's share of a core while the model thinks, 20,000 files", value, unit: "%", target: 1 };
}

async function* memory(): AsyncGenerator<Figure> {
  const peak = async (name: string, scene: Scene, ...flags: string[]): Promise<Figure> => {
    const { child, done } = scene.startExecute({}, ...flags);
    let kilobytes = 0;
    for (; child.exitCode === null; await Bun.sleep(5)) {
      const status = await Bun.file(`/proc/${child.pid}/status`)
        .text()
        .catch(() => "");
      kilobytes = Number(status.match(/VmHWM:\s*(\d+)/)?.[1] ?? kilobytes);
    }
    if ((await done).json.status !== "closed") throw new Error((await done).stdout);
    return { name: `Supervisor's peak memory, ${name}`, value: kilobytes / 1024, unit: "MB", target: 100 };
  };
  const noisy = await repositoryOf(10, {
    acceptance_definitions: [{ acceptance_id: "unit", argv: ["sh", "-c", "yes | head -c 200000000"] }],
  });
  noisy.model([patch({ "src/sum.sh": FIXED })]);
  yield await peak("a test prints 200 MB", noisy);
  const huge = await repositoryOf(10);
  yield await peak("a 50 MB event line", huge, ...fakeCodex(huge, "prints-a-huge-line"));
  for (const calls of [1000, 10_000]) {
    const busy = await repositoryOf(10);
    busy.env.FAKE_CALLS = String(calls);
    yield await peak(`${calls.toLocaleString("en")} tool calls`, busy, ...fakeCodex(busy, "makes-many-calls"));
  }
}

async function* reactions(): AsyncGenerator<Figure> {
  const scene = await repositoryOf(10);
  const { json: receipt } = await scene.execute([silence], {
    owner_request_ref: "deadline",
    limits: { max_elapsed_seconds: 2 },
  });
  yield {
    name: "From a deadline to the receipt",
    value: receipt.elapsed_seconds * 1000 - 2000,
    unit: "ms",
    target: 250,
  };

  scene.model([patch({ "src/sum.sh": FIXED }), silence]);
  const { child } = scene.startExecute();
  await until(() => scene.requests.length === 2);
  const ledger = scene.ledger();
  const killedAt = performance.now();
  child.kill("SIGKILL");
  await until(() => ledger.recent(receiptIssued).length === 2 && ledger.openWork().length === 0);
  yield {
    name: "From SIGKILL to the receipt, the patch and a free lease",
    value: performance.now() - killedAt,
    unit: "ms",
    target: 2000,
  };
}
