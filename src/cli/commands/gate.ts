import { resolve } from "node:path";
import { BUILT_IN_TOOLS, PATCH_TOOL, SHELL_TOOL } from "../../codex/tools.ts";
import { printable, printableLines, shellLine } from "../../documents/text.ts";
import { POLICIES } from "../../gate/decide.ts";
import { DECISIONS, gateDecided } from "../../gate/decisions.ts";
import { type Explanation, explainCall } from "../../gate/explain.ts";
import { ALLOWED_COMMANDS, type ListEntry } from "../../gate/lists.ts";
import { AGENT_VERBS } from "../../gate/own-ground.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { requireEnrolment } from "../../ledger/policies.ts";
import { taskStarted } from "../../ledger/tasks.ts";
import { realPathOf } from "../../process/files.ts";
import { type Invocation, type Outcome, usageError } from "../command.ts";
import { openState, repositoryFrom } from "../state.ts";
import { listedProject } from "./listed-project.ts";

const DEFAULT_LOG_LENGTH = 200;

export function explain(invocation: Invocation): Outcome {
  const { operands } = invocation;
  const tool = invocation.text("tool") ?? SHELL_TOOL;
  const text = operands.length === 1 ? invocation.operand() : shellLine(operands);
  const takesText = tool === SHELL_TOOL || tool === PATCH_TOOL;
  if (takesText && operands.length === 0) throw usageError(invocation.spec, "gate explain needs COMMAND.");
  const cwd = invocation.has("repo") ? repositoryFrom(invocation).root : realPathOf(resolve("."));
  const input = takesText ? { command: text } : toolInput(text);
  // Not `openState`: recovery would write to the ledger.
  const body = explainCall(new Ledger(), { tool, input, cwd, bySubagent: false });
  return { body, view: () => describe(body) };
}

export async function config(invocation: Invocation): Promise<Outcome> {
  const { policy, policy_hash } = requireEnrolment(await openState(), repositoryFrom(invocation));
  const { allow, escalate, deny } = policy.gate;
  const spelled = (entry: ListEntry): string => (typeof entry === "string" ? entry : shellLine(entry));
  return {
    body: {
      policy_hash,
      order: Object.keys(POLICIES),
      decisions: DECISIONS,
      allow: [...BUILT_IN_TOOLS, ...[...ALLOWED_COMMANDS, ...allow].map(spelled)],
      escalate: ["irreversible commands", "mutating MCP tools", ...escalate.map(spelled)],
      deny: ["tools that no list names", "the Owner's governor commands", ...deny.map(spelled)],
      agent_commands: AGENT_VERBS,
      opaque_commands: policy.opaque_commands,
    },
  };
}

export async function log(invocation: Invocation): Promise<Outcome> {
  const [prefix] = invocation.operands;
  const limit = invocation.count("limit") ?? (prefix === undefined ? DEFAULT_LOG_LENGTH : Number.MAX_SAFE_INTEGER);
  const ledger = await openState();
  const events =
    prefix === undefined
      ? ledger.recent(gateDecided, { project: listedProject(invocation), limit }).reverse()
      : ledger
          .all(gateDecided, ledger.resolve(taskStarted, prefix, "task", "Run `governor receipt list`."))
          .slice(-limit);
  const decisions = events.map(({ at, project, subject, data }) => ({
    at: new Date(at).toISOString(),
    project_id: project || null,
    task_hash: subject === project ? null : subject,
    ...data,
  }));
  const lines = decisions.flatMap(({ at, decision, tool, summary, reason }) => [
    `${at}  ${decision.padEnd(8)}  ${printable(tool)}  ${printable(summary)}`,
    ...(reason?.split("\n").map((line) => `    ${printable(line)}`) ?? []),
  ]);
  return { body: { decisions }, view: () => lines.join("\n") || "The gate has decided nothing here yet." };
}

/** Most tools are judged by name alone, so their input need not be given, or be JSON. */
function toolInput(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    return text;
  }
}

function describe({ decision, effect, paths, reason, verdicts }: Explanation): string {
  const changes = paths.length > 0 ? `: ${paths.map(printable).join(", ")}` : "";
  const table = verdicts.map((verdict) => `  ${verdict.policy.padEnd(22)}${verdict.decision}`);
  return [`${decision}  ${effect}${changes}`, ...(reason ? [printableLines(reason)] : []), "", ...table].join("\n");
}
