import { expect, test } from "bun:test";
import { onTerminal } from "../report/terminal.ts";
import { enrolled } from "../support/scene.ts";
import { patch } from "../support/script.ts";
import { done, FEATURE, playPhases, start } from "./support.ts";

const blocked = () => done(1, { outcome: "Blocked", completed_tasks: 0, blocked_reason: "Which base?" });

async function shown(scene, ...args) {
  const terminal = onTerminal(scene, args);
  expect(await terminal.done).toBe(0);
  return terminal.screen();
}

test.concurrent("on a terminal, run status shows the phases, the drift and the next step", async () => {
  const scene = await enrolled();
  expect(await shown(scene, "run", "status")).toStartWith("No run is active.");
  playPhases(scene, { plan: [blocked()] });
  const { run_id } = await start(scene, { phases: ["specify", "plan", "implement"] });
  scene.write({ [`${FEATURE}/spec.md`]: "Edited by hand\n", "notes.txt": "Mine\n" });

  const screen = await shown(scene, "run", "status");
  expect(screen).toMatch(/^! Blocked: Make the sum 5\.\n.*Which base\?/);
  expect(screen).toMatch(/✓ specify +completed +1 of 1 task.*\n.* plan +blocked.*\n.* implement +pending\n/);
  const detailColumns = screen.split("\n").flatMap((line) => /\d of 1 task/.exec(line)?.index ?? []);
  expect(detailColumns).toEqual([detailColumns[0], detailColumns[0]]);
  expect(screen).toMatch(new RegExp(`Run +${run_id.slice(0, 8)}\\w* \\(feature-1\\)`));
  expect(screen).toMatch(/Left alone +notes\.txt\n/);
  expect(screen).toMatch(/Drift +.*spec\.md/);
  expect(screen).toMatch(/Next: .*governor run /);
});

test.concurrent("on a terminal, run retro shows each observation with its evidence, and the draft", async () => {
  const scene = await enrolled({ limits: { max_attempts: 1 } });
  playPhases(scene, { implement: [patch({ "README.md": "x" }), patch({ "src/sum.sh": "echo 6" }), done()] });
  await start(scene, { phases: ["implement"] });

  const screen = await shown(scene, "run", "retro");
  expect(screen).toMatch(/^Run \w+: 2 observations\n/);
  expect(screen).toMatch(/Denial in implement\. The gate refused: README\.md is outside(.+\n)+ +event \d+: /);
  expect(screen).toMatch(/Halt\. Blocked: (.+\n)+ +event \d+: /);
  expect(screen).toMatch(/Draft +limits\.max_attempts: 2, as implement needed more\./);
  expect(screen).toMatch(/Next: [\s\S]*governor migrate-policy /);
});
