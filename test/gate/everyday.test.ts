import { expect, test } from "bun:test";
import { enrolled, until } from "../support/scene.ts";
import { silence } from "../support/script.ts";
import { casesOf } from "./shell/cases.ts";
import { startTask } from "./support.ts";

const FILES =
  `src/index.ts src/util.ts src/app.py src/main.go src/lib.rs src/run.sh src/legacy.js src/words.txt src/data.json
  tests/test_app.py docs/guide.md package.json pyproject.toml go.mod Cargo.toml Makefile build.rs scripts/build.sh
  scripts/gen.go config/app.yaml data/prices.csv data/sample.tgz data/log.gz node_modules/.bin/prettier
  node_modules/.bin/eslint node_modules/.bin/tsc node_modules/.cache/a dist/index.js target/a`.split(/\s+/);

/** By label: the decision under `execute`, and on the manual route, where ordinary work that runs code goes to `check`. */
const EXPECTED = {
  read: ["ALLOW", "ALLOW"],
  in: ["ALLOW", "ALLOW"],
  out: ["DENY", "DENY"],
  unseen: ["ALLOW", "DENY"],
};

test("everyday commands get the decision that their label asks for, on both routes", async () => {
  const ignored = "node_modules/\ndist/\ntarget/\n.venv/\n__pycache__/\n";
  const scene = await enrolled(
    {},
    { ...Object.fromEntries(FILES.map((path) => [path, "{}\n"])), ".gitignore": ignored },
  );
  const cases = casesOf("everyday").map(([line]) => line.split(/ (.*)/s));
  async function explainAll() {
    const answers = [];
    for (const [, command] of cases) answers.push((await scene.governor("gate", "explain", "--", command)).json);
    return answers;
  }

  scene.model([silence]);
  const { child, done } = scene.startExecute();
  await until(() => scene.requests.length);
  const supervised = await explainAll();
  child.kill("SIGINT");
  await done;
  await startTask(scene);
  const manual = await explainAll();

  for (const [at, [label, command]] of cases.entries()) {
    const { decision, effect } = supervised[at];
    const [underExecute, inCheckout] = EXPECTED[label];
    expect([command, effect === "read", decision]).toEqual([command, label === "read", underExecute]);
    if (label !== "in" || effect === "write") expect([command, manual[at].decision]).toEqual([command, inCheckout]);
  }
});
