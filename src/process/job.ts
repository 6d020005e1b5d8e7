import { closeSync } from "node:fs";
import { constants } from "node:os";
import { spawn } from "cross-spawn";
import type { Environment } from "../documents/secrets.ts";
import { Family, MARK_VARIABLE } from "./family.ts";
import { openOutputPipe } from "./pipe.ts";
import { type ProcessIdentity, processTable } from "./table.ts";

/** After its writers are dead, a pipe holds only what is buffered. A survivor must not keep Governor waiting. */
const DRAIN_MS = 500;

export interface Command {
  argv: string[];
  cwd: string;
  env: Environment;
}

export interface JobOptions {
  /** The task or review that the job belongs to. Recovery finds its processes by this. */
  owner: string;
  stdin?: string;
  /** Must not throw: nothing would read the pipe any more. */
  onOutput(chunk: Buffer): void;
  /** Takes stderr apart. Without it, both streams reach `onOutput` in the order in which they were written. */
  onStderr?(chunk: Buffer): void;
  /** Aborting it ends the job, or keeps it from starting. */
  signal: AbortSignal;
}

export interface Job {
  /** The exit code, once the command and all that it started are gone and its output has been delivered. */
  finished: Promise<number>;
  /** Whether something that the command started runs in a session of its own, as an agent's tools do. */
  hasDetachedWork(): boolean;
}

/** It ends as if it had been stopped at once. */
const NEVER_STARTED: Job = { finished: Promise.resolve(128 + constants.signals.SIGTERM), hasDetachedWork: () => false };

let jobsStarted = 0;
const running = new Map<Promise<unknown>, string>();
const outlivers: Family[] = [];

/** Ends whatever carries the owner's mark, whichever process started it, and counts what is alive after that. */
export async function reapOwner(owner: string, notBefore?: ProcessIdentity): Promise<number> {
  const marked = new Family({ mark: `${owner}/`, notBefore });
  if ((await marked.reap()) > 0) outlivers.push(marked);
  return survivorsOf(owner);
}

/** Waits for the owner's jobs in this process, which must have been told to end, and counts what outlived its reaping. */
export async function survivorsOf(owner: string): Promise<number> {
  await Promise.allSettled([...running].flatMap(([job, itsOwner]) => (itsOwner === owner ? job : [])));
  return new Set(outlivers.flatMap((family) => family.members().map(({ pid }) => pid))).size;
}

/** Starts a command in its own session and process group. */
export function startJob({ argv: [program = "", ...args], cwd, env }: Command, options: JobOptions): Job {
  if (options.signal.aborted) return NEVER_STARTED;
  const mark = `${options.owner}/${process.pid}.${++jobsStarted}/`;
  const { onOutput, onStderr } = options;
  const stdout = openOutputPipe(onOutput);
  const stderr = onStderr && openOutputPipe(onStderr);
  const pipes = stderr ? [stdout, stderr] : [stdout];
  using writeEnds = new DisposableStack();
  for (const { writeEnd } of pipes) writeEnds.adopt(writeEnd, closeSync);
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [MARK_VARIABLE]: mark },
    detached: true,
    stdio: [options.stdin === undefined ? "ignore" : "pipe", stdout.writeEnd, (stderr ?? stdout).writeEnd],
  });
  const family = new Family({ mark, root: child.pid === undefined ? undefined : processTable.find(child.pid) });
  // A command may exit without reading its input. Its exit code tells that story.
  child.stdin?.on("error", () => {}).end(options.stdin);

  const drained = Promise.all(pipes.map((pipe) => pipe.drained));
  const exited = new Promise<number>((resolve) => {
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
    child.on("error", (error) => {
      (onStderr ?? onOutput)(Buffer.from(`Cannot run ${program}: ${error.message}\n`));
      resolve(127);
    });
  });

  async function finish(): Promise<number> {
    await untilAborted(exited, options.signal);
    if ((await family.reap()) > 0) outlivers.push(family);
    await untilAborted(drained, AbortSignal.timeout(DRAIN_MS));
    for (const pipe of pipes) pipe.cut();
    await drained;
    return exited;
  }

  const finished: Promise<number> = finish().finally(() => running.delete(finished));
  running.set(finished, options.owner);
  return { finished, hasDetachedWork: () => family.members().some(({ session }) => session !== child.pid) };
}

function untilAborted(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      signal.removeEventListener("abort", settle);
      resolve();
    };
    if (signal.aborted) return resolve();
    signal.addEventListener("abort", settle);
    work.then(settle, settle);
  });
}
