import { describe, expect, test } from "bun:test";
import { Family, MARK_VARIABLE } from "../../src/process/family.ts";
import { linuxTable } from "../../src/process/linux.ts";
import { portableTable } from "../../src/process/portable.ts";
import { processesWith, uniqueSleep } from "../support/processes.ts";
import { until } from "../support/scene.ts";

describe.each([
  ["/proc", linuxTable],
  ["ps", portableTable],
])("through %s", (_, table) => {
  test("a polite child gets its SIGTERM, and a stubborn orphan its SIGKILL", async () => {
    const sleep = uniqueSleep();
    const script = `(setsid sh -c 'trap "" TERM; sleep ${sleep}' >/dev/null &); sh -c 'trap "echo polite; exit" TERM; sleep ${sleep} & wait'; :`;
    const child = Bun.spawn(["sh", "-c", script], { env: { ...process.env, [MARK_VARIABLE]: sleep } });
    await until(() => processesWith(`sleep\0${sleep}`).length === 2);
    expect(await new Family({ mark: sleep, root: table.find(child.pid) }, table).reap(500)).toBe(0);
    expect(processesWith(sleep)).toEqual([]);
    expect(await child.stdout.text()).toBe("polite\n");
  });

  test("a child that starts after the first SIGTERM gets one too", async () => {
    const sleep = uniqueSleep();
    const child = Bun.spawn(["sh", "-c", `sleep ${sleep}; sleep ${sleep}; echo $?`], { stderr: "ignore" });
    await until(() => processesWith(`sleep\0${sleep}`).length === 1);
    expect(await new Family({ root: table.find(child.pid) }, table).reap(20_000)).toBe(0);
    expect(await child.stdout.text()).toBe("143\n");
  });

  test("a process that merely has a member's old pid is left alone", async () => {
    const stranger = Bun.spawn(["sleep", "600"]);
    const former = { pid: stranger.pid, started: table.find(stranger.pid).started - 5000 };
    table.signal(former, "SIGKILL");
    expect(await new Family({ root: former }, table).reap(0)).toBe(0);
    table.signal(table.find(stranger.pid), "SIGTERM");
    await stranger.exited;
    expect(stranger.signalCode).toBe("SIGTERM");
  });
});

test("control: a member that no signal reaches is counted as a survivor", async () => {
  const child = Bun.spawn(["sleep", "600"]);
  expect(await new Family({ root: linuxTable.find(child.pid) }, { ...linuxTable, signal() {} }).reap(0)).toBe(1);
  child.kill();
});
