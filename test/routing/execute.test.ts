import { expect, test } from "bun:test";
import { Scene } from "../support/scene.ts";
import { patch, shell, unseen } from "../support/script.ts";
import { profile, SHOP } from "./shop.ts";

const RATES = "src/billing/rates";
const OPEN = "src/billing/tax.ts";

async function execute(forbidden_patterns: string[]) {
  const scene = await new Scene({ ...SHOP, ...profile({}, { billing: { forbidden_patterns } }) }).enroll({
    acceptance_definitions: [{ acceptance_id: "unit", argv: ["true"] }],
  });
  const script = [
    shell("cat src/billing/index.ts"),
    patch({ [`${RATES}/patched.ts`]: "// Patched" }),
    unseen(`mkdir -p ${RATES}; touch ${RATES}/unseen.ts ${OPEN}`),
  ];
  return (await scene.execute(script, { deliverable_paths: ["src/billing"] })).json;
}

test("under execute, the gate refuses a write to forbidden_patterns, and one that it cannot see does not land", async () => {
  expect(await execute([RATES])).toMatchObject({
    status: "closed",
    gate: { denied: 1 },
    changed_paths: [OPEN],
    discarded_paths: [`${RATES}/unseen.ts`],
  });
});

test("control: without forbidden_patterns both writes land", async () => {
  expect((await execute([])).changed_paths).toEqual([`${RATES}/patched.ts`, `${RATES}/unseen.ts`, OPEN]);
});
