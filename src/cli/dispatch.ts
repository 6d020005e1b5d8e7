import { messageOf, Refusal } from "../documents/refusal.ts";
import { maskSecrets } from "../documents/secrets.ts";
import { printable } from "../documents/text.ts";
import type { Outcome } from "./command.ts";
import { commandHelp } from "./help.ts";
import { findCommand, parseInvocation } from "./parse.ts";
import { fieldList, isTerminal, jsonText, STDERR, STDOUT, withoutLogCommands, write } from "./print.ts";
import { COMMANDS } from "./table.ts";

/** Runs the command that the words name, prints its outcome or its refusal, and gives the exit code. */
export async function dispatch(args: string[], wantsJson: boolean): Promise<number> {
  const asJson = wantsJson || !isTerminal(STDOUT);
  try {
    const { body, view, raw, exitCode = 0 } = await outcomeOf(args);
    write(STDOUT, raw ?? `${asJson ? jsonText(body) : ((await view?.()) ?? fieldList(body))}\n`);
    return exitCode;
  } catch (caught) {
    const { isRefusedWrite, unwritableLedger } = await import("../ledger/faults.ts");
    const thrown = isRefusedWrite(caught) ? unwritableLedger(caught) : caught;
    const { reason, nextAction, exitCode } =
      thrown instanceof Refusal
        ? thrown
        : { reason: "internal_error", nextAction: "Run `governor doctor`.", exitCode: 1 };
    const error = maskSecrets(messageOf(thrown));
    const body = { status: "invalid", reason, error, next_action: nextAction };
    if (asJson) write(STDOUT, `${jsonText(body)}\n`);
    else write(STDERR, withoutLogCommands(`${[...error.split("\n"), nextAction].map(printable).join("\n")}\n`));
    return exitCode;
  }
}

async function outcomeOf(args: string[]): Promise<Outcome> {
  const { spec, rest } = findCommand(COMMANDS, args);
  const invocation = parseInvocation(spec, rest);
  return invocation.has("help") ? { body: {}, raw: `${commandHelp(spec)}\n` } : (await spec.load())(invocation);
}
