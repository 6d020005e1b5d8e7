import { expect, test } from "bun:test";
import { FIXED, POLICY } from "../support/scene.ts";
import { patch, textOf } from "../support/script.ts";
import { answer, FORECAST, ReviewScene, SEGMENTS } from "./support.ts";

const standings = async (scene: ReviewScene) =>
  Object.fromEntries((await scene.governor("reputation")).json.members.map((member) => [member.role, member]));

test("a dissenter is vindicated when the verdict's forecasts fail, and a regrade takes it back", async () => {
  const scene = new ReviewScene();
  const minority_opinions = [{ segment_id: "security", position: "Unsafe." }];
  scene.panel({
    money: [answer({ forecasts: [] })],
    security: [answer({ verdict: "major_revision_required", forecasts: [] })],
    whole: [answer({ minority_opinions })],
  });
  await scene.startReview({ review_scopes: SEGMENTS, model: "gpt-5.5" }).done;
  const [forecast] = (await scene.governor("forecast", "list")).json.forecasts;
  expect(forecast).toMatchObject({ ...FORECAST, role: "whole", model: "gpt-5.5", grade: null });
  expect((await standings(scene)).security).toMatchObject({ score: 0.5, dissents: 1, vindications: 0 });

  await scene.governor("forecast", "grade", forecast.forecast_id, "partial");
  expect(await standings(scene)).toMatchObject({
    security: { score: 2 / 3, vindications: 1 },
    whole: { score: 0.5, grades: 1 },
    money: { score: 0.5, dissents: 0, vindications: 0 },
  });
  await scene.governor("forecast", "grade", forecast.forecast_id, "correct");
  expect(await standings(scene)).toMatchObject({
    security: { score: 0.5, vindications: 0 },
    whole: { score: 2 / 3, grades: 1 },
  });
  expect((await scene.governor("forecast", "grade", forecast.forecast_id, "great")).json.reason).toBe("usage");
  expect((await scene.governor("forecast", "grade", "nothing", "correct")).json.reason).toBe("unknown_forecast");
});

test("only the next verification grades a forecast that names its check, and the Owner overrules it", async () => {
  const scene = await new ReviewScene().enroll();
  const forecastOnUnit = () => [answer({ forecasts: [{ ...FORECAST, acceptance_id: "unit" }, FORECAST] })];
  const list = async () => (await scene.governor("forecast", "list")).json.forecasts;
  await scene.review(forecastOnUnit());
  expect(scene.told).toContain("acceptance_id (unit)");
  await scene.execute([patch({ "src/sum.sh": "echo 6\n" })], { limits: { max_attempts: 1 } });
  await scene.review(forecastOnUnit(), { review_scope_id: "second" });
  expect((await list()).map(({ grade }) => grade)).toEqual([null, null, "incorrect", null]);
  await scene.execute([patch({ "src/sum.sh": FIXED })]);
  expect((await list()).map(({ grade }) => grade)).toEqual(["correct", null, "incorrect", null]);
  await scene.governor("forecast", "grade", (await list())[2].forecast_id, "partial");
  expect((await list())[2]).toMatchObject({ grade: "partial", graded_by: "owner" });
});

test("each segment's forecast is graded by its own acceptance id, and only when that check runs", async () => {
  const scene = await new ReviewScene().enroll({
    acceptance_definitions: [...POLICY.acceptance_definitions, { acceptance_id: "sums", argv: ["false"] }],
  });
  const onOfferedCheck = (request) =>
    answer({ forecasts: [{ ...FORECAST, acceptance_id: textOf(request).match(/acceptance_id \((.*?)\)/)[1] }] });
  scene.panel({ security: [onOfferedCheck], money: [onOfferedCheck] });
  const [security, money, whole] = SEGMENTS;
  const review_scopes = [{ ...security, acceptance_id: "unit" }, { ...money, acceptance_id: "sums" }, whole];
  await scene.startReview({ review_scopes }).done;
  const grades = async () =>
    (await scene.governor("forecast", "list")).json.forecasts.map(({ role, grade }) => `${role} ${grade}`);

  await scene.execute([patch({ "src/sum.sh": FIXED })], { acceptance_ids: ["unit"] });
  expect(await grades()).toEqual(["money null", "security correct", "whole null"]);
  const failing = { owner_request_ref: "ticket-2", acceptance_ids: ["sums"], limits: { max_attempts: 1 } };
  await scene.execute([patch({ "src/more.sh": FIXED })], failing);
  expect(await grades()).toEqual(["money incorrect", "security correct", "whole null"]);
  expect(await standings(scene)).toMatchObject({ money: { score: 1 / 3 }, security: { score: 2 / 3 } });
});
