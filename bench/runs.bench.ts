import { findCodex } from "../src/codex/locate.ts";
import { PHASE_IDS } from "../src/documents/run-terms.ts";
import { done, FEATURE, PLAN, playPhases } from "../test/runs/support.ts";
import { CODEX, enrolled, FIXED, GOVERNOR, type Scene } from "../test/support/scene.ts";
import { type Figure, race } from "./measure.ts";
import { repositoryOf, SIZES } from "./repositories.ts";

const RUN_ROUNDS = 5;
const STATUS_ROUNDS = 60;

export default async function* (): AsyncGenerator<Figure> {
  // Acceptance that always passes, so that a document's turn also closes as a task of its own.
  const scene = await enrolled({ acceptance_definitions: [{ acceptance_id: "unit", argv: ["true"] }] });
  yield* phaseOverhead(scene);

  reset(scene);
  yield* runStatus(scene, "a small repository");
  if (SIZES.includes(20_000)) yield* runStatus(await repositoryOf(20_000), "20,000 files");
}

/** Blocked in its last phase: an open run is the dear case, since its drift and the checkout's changes are listed. */
async function* runStatus(scene: Scene, size: string): AsyncGenerator<Figure> {
  playPhases(scene, { implement: [done(0, { outcome: "Blocked" })] });
  await run(scene, 3, GOVERNOR, "run", "start", scene.document(PLAN));
  const times = await race(STATUS_ROUNDS, {
    ofRun: { run: () => run(scene, 0, GOVERNOR, "run", "status") },
    plain: { run: () => run(scene, 0, GOVERNOR, "status") },
    git: { run: () => run(scene, 0, "git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=all") },
  });
  const figure = { name: `\`run status\`, five phases done, ${size}`, value: times.ofRun, unit: "ms" } as const;
  yield { ...figure, reference: { name: "`status`", value: times.plain }, target: 1 };
  yield { ...figure, reference: { name: "`status`, then `git status`", value: times.plain + times.git } };
}

/** A whole run, less the same six turns of Codex started directly with no launcher, and less six separate tasks. */
async function* phaseOverhead(scene: Scene): AsyncGenerator<Figure> {
  const codex = findCodex(CODEX)?.executable ?? "";
  let [request, plan] = [0, ""];
  const before = (): void => {
    if (request > 0 && scene.read("src/sum.sh") !== FIXED) throw new Error("The last round did not make its change");
    reset(scene);
    playPhases(scene);
    plan = scene.document({ ...PLAN, owner_request_ref: `bench-${++request}` });
  };
  const bare = async (): Promise<void> => {
    const flags = ["exec", "--json", "-s", "workspace-write", "-c", 'approval_policy="never"'];
    for (const phase of PHASE_IDS) await run(scene, 0, codex, ...flags, `Phase \`${phase}\` of run in ${FEATURE}`);
  };
  const tasks = async (): Promise<void> => {
    for (const phase of PHASE_IDS) {
      const flags = ["--goal", `Phase \`${phase}\` of run ${request}`, "--path", FEATURE, "--path", "src"];
      await run(scene, 0, GOVERNOR, "execute", ...flags);
    }
  };
  const times = await race(RUN_ROUNDS, {
    governed: { before, run: () => run(scene, 0, GOVERNOR, "run", "start", plan) },
    bare: { before, run: bare },
    tasks: { before, run: tasks },
  });
  const value = (times.governed - times.bare) / PHASE_IDS.length;
  yield { name: "A run's overhead for each phase, over Codex alone", value, unit: "ms", target: 100 };
  const reference = { name: "six `execute`s", value: times.tasks };
  yield { name: "A run of six phases", value: times.governed, unit: "ms", reference };
}

function reset(scene: Scene): void {
  scene.git("checkout", "-q", ".");
  scene.git("clean", "-qfd");
}

async function run(scene: Scene, expected: number, ...argv: string[]): Promise<void> {
  const child = Bun.spawn(argv, { cwd: scene.root, env: scene.env, stdin: "ignore", stdout: "pipe", stderr: "ignore" });
  const [output, exitCode] = await Promise.all([child.stdout.text(), child.exited]);
  if (exitCode !== expected) throw new Error(`${argv.join(" ")} exited with ${exitCode}: ${output}`);
}
