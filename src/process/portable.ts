import { IS_MAC } from "./platform.ts";
import type { ProcessInfo, ProcessTable } from "./table.ts";

/** For systems without /proc or subreapers, such as macOS. An orphan that clears its environment escapes it. */
export const portableTable: ProcessTable = {
  list: () => describe("-A"),
  find: (pid) => describe("-p", String(pid))[0],
  environmentHolds: (pid, text) => ps(IS_MAC ? "-E" : "e", "-ww", "-o", "command=", "-p", String(pid)).includes(text),
  signal(target, signal) {
    if (portableTable.find(target.pid)?.started === target.started) process.kill(target.pid, signal);
  },
  adoptOrphans() {},
};

function describe(...selection: string[]): ProcessInfo[] {
  // macOS prints no session id. Codex gives each command a process group as well, which tells them apart too.
  const lines = ps(...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart=").split("\n");
  return lines.filter(Boolean).map((line) => {
    const [pid, parent, group, state = "", ...start] = line.trim().split(/\s+/);
    const started = Date.parse(start.join(" "));
    return { pid: Number(pid), parent: Number(parent), session: Number(group), started, ended: state.startsWith("Z") };
  });
}

function ps(...args: string[]): string {
  return Bun.spawnSync(["/bin/ps", ...args], { env: { LC_ALL: "C" } }).stdout.toString();
}
