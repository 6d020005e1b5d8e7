import { homedir } from "node:os";
import type { HookAnswer, ToolCall } from "../codex/hooks.ts";
import { PATCH_TOOL, SHELL_TOOL } from "../codex/tools.ts";
import { isInside } from "../documents/path-scope.ts";
import type { WriteRules } from "../documents/write-rules.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { addressOf, type Task } from "../ledger/tasks.ts";
import { type IsIgnored, ignoreRules } from "../repo/ignored.ts";
import { decide } from "./decide.ts";
import { answerMishap } from "./fallback.ts";
import { type Court, openHearing, settle } from "./hearing.ts";
import { finishIntent, type Intent, readIntent } from "./intent.ts";
import { ownPaths } from "./own-ground.ts";
import { filesOf, type View } from "./view.ts";

const REHEARSED_CALLS = [
  [SHELL_TOOL, "cat a | grep b > c"],
  [PATCH_TOOL, "*** Begin Patch\n*** Add File: a\n+b\n*** End Patch"],
] as const;

export interface GateSetting {
  ledger: Ledger;
  task: Task;
  rules: WriteRules;
  view: View;
  laneId: string | null;
}

/** No method throws, and each may be passed on unbound. */
export interface Gate {
  /** The decision is in the ledger before this returns. */
  judge(call: ToolCall): HookAnswer;
  /** Records what is wrong with the agent's last message. It never refuses, so it cannot keep an agent from finishing. */
  judgeFinish(lastMessage: string): HookAnswer;
  /** Judges made-up calls and records nothing, so that the first real one finds the tables and queries ready. */
  warmUp(): void;
}

/** The gate of one agent that Governor supervises. */
export function openGate(setting: GateSetting): Gate {
  const { ledger, task, view, laneId } = setting;
  const court = taskCourt(setting);
  return {
    judge(call) {
      let intent: Intent | undefined;
      try {
        intent = readIntent(call, court);
        return settle(ledger, [openHearing(ledger, court, intent)]);
      } catch (error) {
        const venue = { authority: court.authority, address: addressOf(task), laneId };
        return answerMishap(ledger, venue, { error, call, intent });
      }
    },
    judgeFinish(lastMessage) {
      try {
        const hearing = openHearing(ledger, court, finishIntent(lastMessage, view.root));
        // A message is no call, and is not counted as one unless there is something to say about it.
        return decide(hearing.facts).decision === "FLAG" ? { note: settle(ledger, [hearing]).note } : {};
      } catch {
        return {};
      }
    },
    warmUp() {
      try {
        for (const [tool, command] of REHEARSED_CALLS) {
          const intent = readIntent({ tool, input: { command }, cwd: view.root, bySubagent: false }, court);
          decide(openHearing(ledger, court, intent).facts);
        }
      } catch {
        // A real call will meet the same trouble, and be refused for it.
      }
    },
  };
}

export function taskCourt({ ledger, task, rules, view, laneId }: GateSetting): Court {
  const { repository, policy, excludes_file } = task;
  const files = filesOf(view, repository.root);
  const byCheckout = ignoreRules(repository, excludes_file);
  // The agent's own `.gitignore` files change as it works, so they are read afresh.
  const isIgnored: IsIgnored = (path, isFolder) =>
    byCheckout(path, isFolder) || ignoreRules(repository, excludes_file, view.locate)(path, isFolder);
  let own: string[] | undefined;
  return {
    repository,
    authority: { kind: "lease", policy, task, rules },
    files,
    variables: { HOME: homedir(), TMPDIR: view.temp },
    seat: { task, laneId, root: view.root, files },
    ground: {
      files,
      root: view.root,
      temp: [view.temp],
      own: () => (own ??= ownPaths(ledger.home)),
      workspace: isInside(ledger.home, view.temp) ? [view.root, view.temp] : [view.root],
      scope: { task, rules, isIgnored },
    },
  };
}
