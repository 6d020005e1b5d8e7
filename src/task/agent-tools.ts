import * as z from "zod";
import type { AgentTool } from "../gate/socket.ts";
import { checkRan } from "../ledger/tasks.ts";
import type { Layer } from "../repo/checkout.ts";
import { holdStill } from "../workspace/hold.ts";
import { describeResult, setupFor } from "./acceptance.ts";
import { acceptanceOf } from "./admit.ts";
import { CHECK_TIMEOUT_SECONDS } from "./check.ts";
import type { TaskContext } from "./context.ts";
import { openSnapshot } from "./snapshot.ts";
import { liveView } from "./status.ts";
import { declareWait } from "./wait.ts";

/** What the agent's sandbox keeps it from doing for itself. `signal` ends its checks when the agent is gone. */
export function agentTools(
  context: TaskContext,
  acceptanceIds: string[],
  currentLayer: () => Promise<Layer>,
  signal: AbortSignal,
): AgentTool[] {
  const { ledger, task } = context;

  async function check({ argv }: { argv?: string[] | undefined }): Promise<string> {
    using held = await holdStill(await currentLayer(), context.place.folder);
    const { layer } = held;
    const given = argv && [
      { argv, timeout_seconds: CHECK_TIMEOUT_SECONDS, network: task.policy.network, env: task.policy.env },
    ];
    using snapshot = await openSnapshot({ ...context.place, signal }, layer);
    const reports: string[] = [];
    for (const command of [...setupFor(task.policy, layer), ...(given ?? acceptanceOf(task, acceptanceIds))]) {
      const result = await snapshot.run(command);
      context.record(checkRan, { passed: result.passed });
      reports.push(describeResult(command.argv, result));
    }
    return reports.join("\n\n");
  }

  return [
    tool(
      "check",
      "Runs a command on a fresh copy of the repository with only your in-scope changes. It can listen on loopback, and its writes are thrown away. Without argv it runs the task's acceptance commands.",
      z.object({ argv: z.array(z.string()).min(1).optional().describe("The program and its arguments. No shell.") }),
      check,
    ),
    tool("status", "Shows the task's scope and what is left of its budget.", z.object({}), () =>
      JSON.stringify(liveView(ledger, task)),
    ),
    tool(
      "wait",
      "Declares that you are waiting for something outside your own commands, so that the silence is not taken for a stall. It returns at once.",
      z.object({ reason_ref: z.string().min(1), seconds: z.number().positive() }),
      ({ reason_ref, seconds }) => {
        declareWait(ledger, task, reason_ref, Date.now() + seconds * 1000);
        return `Waiting for ${seconds} s. The elapsed limit keeps running.`;
      },
    ),
  ];
}

function tool<Schema extends z.ZodType>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>) => string | Promise<string>,
): AgentTool {
  return {
    name,
    description,
    inputSchema: () => z.toJSONSchema(schema),
    run(input) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      return run(parsed.data);
    },
  };
}
