import type { Agent, TurnRequest } from "../codex/agent.ts";
import type { HookAnswer, ToolCall } from "../codex/hooks.ts";
import type { AgentTool } from "../gate/socket.ts";
import type { Address, Ledger } from "../ledger/ledger.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Ending } from "./ending.ts";
import type { LivenessLimits } from "./liveness.ts";
import type { TokenMeter } from "./tokens.ts";

/** Tells the supervisor what the agent's files have come to. */
export interface WorkObserver {
  /** Called after each tool. Unless `thorough`, it may skip a look that would cost too much. */
  look(thorough: boolean): Promise<{ progressed: boolean; notice?: string }>;
}

export interface Supervision {
  ledger: Ledger;
  address: Address;
  laneId: string | null;
  agent: Agent;
  workspace: Pick<Workspace, "root" | "temp" | "adapt" | "agentAccess" | "agentCommand">;
  turn: TurnRequest;
  network: boolean;
  liveness: LivenessLimits;
  meter: TokenMeter;
  /** Raw events are appended here, with secrets masked. */
  eventsFile: string;
  signal: AbortSignal;
  judge(call: ToolCall): HookAnswer;
  /** Its refusal sends the agent back to work. */
  judgeFinish?(lastMessage: string): HookAnswer;
  tools?: AgentTool[];
  observer?: WorkObserver;
  /** No tool runs before this has settled. */
  ready?: Promise<unknown>;
  /** Called when the agent has started up, just before its first request to the model. */
  onSession?(): void;
  /** Called when the agent is let finish, a moment before its turn is complete. */
  onFinishing?(): void;
  /** Called when the turn is complete with no tool under way, while the agent has yet to exit. */
  onCompleted?(run: AgentRun): void;
}

export interface AgentRun {
  threadId: string | null;
  lastMessage: string | null;
  /** Undefined when the agent completed its turn. */
  ending: Ending | undefined;
}
