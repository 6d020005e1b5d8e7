// The one supervised agent process: for tasks, lanes, reviewers, run phases and the demo.
import type { AgentEvent } from "../codex/events.ts";
import {
  type HookAnswer,
  type HookEvent,
  malformedEvent,
  type SocketAddress,
  type ToolCall,
  unreadableCall,
} from "../codex/hooks.ts";
import { UNGOVERNED } from "../gate/case.ts";
import { answerMishap } from "../gate/fallback.ts";
import { openHookSocket } from "../gate/socket.ts";
import { agentStarted, type Protections, protectionsSeen } from "../ledger/tasks.ts";
import { type Job, startJob } from "../process/job.ts";
import { ambientEnvironment } from "../repo/git.ts";
import { type Ending, endingFrom, stopped } from "./ending.ts";
import type { AgentRun, Supervision } from "./supervision.ts";
import { Transcript } from "./transcript.ts";
import { Vigil } from "./vigil.ts";

/** How long an agent may take to exit after its turn. Stopping it sooner can leave its thread unfit to resume. */
const EXIT_GRACE_MS = 5000;
/** How soon after its last response an agent says that it is finishing. */
const LAST_WORD_MS = 1000;
const OVERSTAYED = Symbol("the agent did not exit after its turn");

/** Runs one turn. When this settles, the agent and all that it started are gone. */
export async function superviseAgent(supervision: Supervision): Promise<AgentRun> {
  using supervisor = new Supervisor(supervision);
  return await supervisor.run();
}

class Supervisor implements Disposable {
  private readonly stopper = new AbortController();
  private readonly signal: AbortSignal;
  private readonly transcript: Transcript;
  private readonly vigil: Vigil;
  private job?: Job;
  private exitTimer?: Timer;
  private overrunTimer?: Timer;
  private sessionHooked = false;
  private callHooked = false;
  private isFinishing = false;

  constructor(private readonly setting: Supervision) {
    this.signal = AbortSignal.any([setting.signal, this.stopper.signal]);
    this.transcript = new Transcript(setting.eventsFile, (event) => this.onEvent(event));
    this.vigil = new Vigil(setting, {
      hasDetachedWork: () => this.job?.hasDetachedWork() ?? false,
      lastEvent: () => this.transcript.lastEvent,
      stop: this.stop,
    });
  }

  async run(): Promise<AgentRun> {
    const tools = (this.setting.tools ?? []).map((tool) => this.vigil.attending(tool));
    const onHook = (event: HookEvent | undefined): Promise<HookAnswer> =>
      this.answer(event).catch((error) => {
        this.stop(error);
        throw error;
      });
    using socket = openHookSocket(onHook, tools);
    this.job = this.launch(socket);
    const exitCode = await this.job.finished;
    this.vigil[Symbol.dispose]();
    await this.vigil.looked;
    this.transcript.finish();
    return this.outcome(this.endingOf(exitCode));
  }

  [Symbol.dispose](): void {
    this.stopper.abort();
    clearTimeout(this.exitTimer);
    clearTimeout(this.overrunTimer);
    this.vigil[Symbol.dispose]();
    this.transcript[Symbol.dispose]();
  }

  private launch(socket: SocketAddress): Job {
    const { agent, workspace, turn, network, address } = this.setting;
    const access = workspace.agentAccess(agent, network);
    const { root: cwd, temp } = workspace;
    const { argv, env } = agent.launch({
      ...turn,
      cwd,
      temp,
      env: workspace.adapt(ambientEnvironment()),
      access,
      socket,
    });
    const onOutput = (chunk: Buffer): void => {
      try {
        this.transcript.read(chunk);
      } catch (error) {
        this.stop(error);
      }
    };
    const options = {
      owner: address.subject,
      stdin: turn.prompt,
      onOutput,
      onStderr: this.transcript.stderr.write,
      signal: this.signal,
    };
    const job = startJob(workspace.agentCommand(agent, argv, env), options);
    this.witness({ agent_sandbox: agent.hasSandbox && access !== null });
    return job;
  }

  private onEvent(event: AgentEvent): void {
    const { ledger, address, laneId, meter, onCompleted } = this.setting;
    if (this.provesHookSkipped(event)) {
      this.witness({ hook: false });
      this.stop(
        stopped(
          "hook_not_active",
          "Codex did not call Governor's hook.",
          "Run `governor doctor` to see why it skips hooks.",
        ),
      );
    }
    if (event.type === "thread") ledger.append(agentStarted, address, { lane_id: laneId, thread_id: event.threadId });
    else if (event.type === "tool_started") this.vigil.toolStarted(event.id);
    else if (event.type === "tool_finished") this.vigil.toolFinished(event);
    else if (event.type === "failed" || event.type === "completed") {
      this.vigil[Symbol.dispose]();
      this.exitTimer ??= setTimeout(() => this.stop(OVERSTAYED), EXIT_GRACE_MS);
    }
    if (event.type !== "completed") return;
    if (event.usage) meter.settle(this.transcript.threadId ?? "", event.usage);
    if (!this.vigil.hasToolUnderWay && !this.signal.aborted) onCompleted?.(this.outcome(undefined));
  }

  private async answer(event: HookEvent | undefined): Promise<HookAnswer> {
    switch (event?.type) {
      case undefined:
        return this.answerMalformed();
      case "session":
        if (!this.sessionHooked) this.witness({ hook: true });
        this.sessionHooked = true;
        setImmediate(() => this.setting.onSession?.());
        return {};
      case "usage":
        this.onUsage(event);
        return {};
      case "call":
        return this.answerCall(event.call);
      case "finishing": {
        this.isFinishing = true;
        await this.vigil.look(true);
        const objections = [this.setting.judgeFinish?.(event.lastMessage).refusal, this.vigil.takeNotes("strays")];
        const refusal = this.setting.meter.overrun() ? "" : objections.filter(Boolean).join("\n");
        if (!refusal) this.setting.onFinishing?.();
        return { refusal };
      }
    }
  }

  private async answerCall(call: ToolCall): Promise<HookAnswer> {
    this.callHooked = true;
    this.isFinishing = false;
    await Promise.all([this.setting.ready, this.vigil.looked]);
    this.vigil.callAsked(call);
    this.stop(this.setting.meter.overrun());
    if (this.signal.aborted) return { refusal: "The task has been stopped." };
    const { refusal, note } = this.setting.judge(call);
    if (!refusal) this.vigil.callAllowed(call);
    return { refusal, note: [note, this.vigil.takeNotes()].filter(Boolean).join("\n") };
  }

  private answerMalformed(): HookAnswer {
    const { ledger, address, laneId } = this.setting;
    const mishap = { error: malformedEvent(), call: unreadableCall(), intent: undefined };
    return answerMishap(ledger, { authority: UNGOVERNED, address, laneId }, mishap);
  }

  /** The response that crosses the cap may be the last one, and finished work stands. Any more work is stopped. */
  private onUsage({ threadId, usage }: HookEvent & { type: "usage" }): void {
    const { meter } = this.setting;
    const goesOn = this.vigil.hasToolUnderWay || meter.overrun();
    if (usage) meter.add(threadId, usage);
    const overrun = meter.overrun();
    if (!overrun || this.isFinishing) return;
    if (goesOn) this.stop(overrun);
    this.overrunTimer ??= setTimeout(() => this.isFinishing || this.stop(overrun), LAST_WORD_MS);
  }

  /** Codex skips a hook that it does not trust without a word, so its silence has to be noticed here. */
  private provesHookSkipped({ type }: AgentEvent): boolean {
    if (type === "tool_started" || type === "tool_finished") return !this.callHooked;
    return (type === "message" || type === "completed") && !this.sessionHooked;
  }

  private endingOf(exitCode: number): Ending | undefined {
    if (this.signal.aborted && this.signal.reason !== OVERSTAYED) return endingFrom(this.signal.reason);
    if (this.transcript.isComplete) return undefined;
    return stopped(
      "agent_failed",
      `The agent exited with code ${exitCode} before it completed its turn: ${this.transcript.whyIncomplete()}`,
      "Check Codex's login and provider with `governor doctor`, then run the command again.",
    );
  }

  private outcome(ending: Ending | undefined): AgentRun {
    const { threadId, lastMessage } = this.transcript;
    return { threadId: threadId ?? this.setting.turn.resume ?? null, lastMessage, ending };
  }

  private witness(protections: Partial<Protections>): void {
    this.setting.ledger.append(protectionsSeen, this.setting.address, protections);
  }

  private readonly stop = (cause: unknown): void => {
    if (cause !== undefined) this.stopper.abort(cause);
  };
}
