import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { startJob } from "../../src/process/job.ts";
import { scratchFolder } from "../support/scene.ts";

test("a job whose signal is already aborted starts nothing", async () => {
  const cwd = scratchFolder();
  const touch = (name: string, signal: AbortSignal) =>
    startJob({ argv: ["touch", name], cwd, env: process.env }, { owner: "test", onOutput() {}, signal }).finished;
  expect(await touch("stopped", AbortSignal.abort())).toBe(143);
  expect(await touch("wanted", new AbortController().signal)).toBe(0);
  expect(readdirSync(cwd)).toEqual(["wanted"]);
});
