import { STDOUT } from "../../cli/print.ts";
import { shortHash } from "../../documents/hash.ts";
import { maskSecrets } from "../../documents/secrets.ts";
import { listed, plural, truncate } from "../../documents/text.ts";
import type { CloseoutStatus, PhaseState } from "../../runs/events.ts";
import type { Observation } from "../../runs/retro.ts";
import type { RunState, RunStatus } from "../../runs/status.ts";
import { STEP_TONES } from "../run.ts";
import { capitalized, type Fact, firstLine, present, spelledOut, type Tone } from "../words.ts";
import { blocks, Screen } from "./screen.ts";

const TONES: Record<RunState["status"] | PhaseState["status"] | CloseoutStatus, Tone> = {
  ...STEP_TONES,
  Active: "busy",
  StopRequested: "busy",
  Aborted: "bad",
  Interrupted: "warn",
  PausedByUser: "warn",
  "N/A": "quiet",
};

/** What `run status` finds in the checkout of an open run. */
export interface Findings {
  drift?: string[];
  checkout_changes?: string[];
}

interface Retrospective {
  run_id: string;
  observations: Observation[];
  policy_draft: { changes: string[] } | null;
  next_action: string | null;
}

export function runView(state: RunStatus & Findings, screen: Screen = Screen.of(STDOUT)): string {
  if (state.status === "NoActiveRun") return blocks(["No run is active."], screen.nextStep(state.next_action));
  const { status, message, delivery, drift = [], checkout_changes = [] } = state;
  const title = `${capitalized(spelledOut(status))}: ${truncate(firstLine(maskSecrets(state.feature)), 80)}`;
  const steps = [
    ...state.phases.map((phase) => [phase.phase_id, phase.status, phaseDetail(phase)] as const),
    ...Object.entries(state.closeout)
      .filter(([, each]) => each !== "N/A")
      .map(([field, each]) => [spelledOut(field), each, ""] as const),
  ];
  const nameWidth = Math.max(...steps.map(([name]) => name.length));
  const statusWidth = Math.max(...steps.map(([, each]) => spelledOut(each).length));
  const own = new Set(state.changed_paths);
  const others = checkout_changes.length > 0 ? checkout_changes.filter((path) => !own.has(path)) : delivery.left_alone;
  return blocks(
    screen.heading(TONES[status], title, message ?? undefined),
    steps.map(([name, each, detail]) => {
      const standing = detail
        ? `${spelledOut(each).padEnd(statusWidth)}  ${screen.paint("quiet", detail)}`
        : spelledOut(each);
      return `  ${screen.mark(TONES[each])} ${name.padEnd(nameWidth)}  ${standing}`;
    }),
    screen.facts(
      present<Fact>([
        ["Run", `${shortHash(state.run_id)} (${state.owner_request_ref})`],
        state.downgrade ? ["Delivery", state.downgrade, "warn"] : ["Delivery", state.delivery_mode],
        own.size > 0 && ["Changed", listed(state.changed_paths)],
        others?.length ? ["Left alone", listed(others)] : null,
        drift.length > 0 && ["Drift", listed(drift), "warn"],
        delivery.branch && ["Branch", delivery.branch],
        delivery.pull_request && ["Pull request", delivery.pull_request.url],
        state.receipt && ["Receipt", state.receipt, "quiet"],
      ]),
    ),
    screen.nextStep(state.next_action),
  );
}

export function retroView(retro: Retrospective, screen: Screen = Screen.of(STDOUT)): string {
  return blocks(
    [screen.paint("bold", `Run ${shortHash(retro.run_id)}: ${plural(retro.observations.length, "observation")}`)],
    ...retro.observations.map(({ kind, phase_id, statement, evidence }) => [
      ...screen.paragraph(`${capitalized(kind)}${phase_id ? ` in ${phase_id}` : ""}. ${statement}`, "  "),
      ...screen.paragraph(listed(evidence, 3), "  ", "quiet"),
    ]),
    screen.facts((retro.policy_draft?.changes ?? []).map((change) => ["Draft", change])),
    screen.nextStep(retro.next_action),
  );
}

function phaseDetail({ result, binding }: PhaseState): string {
  const model = binding && (binding.profile ? `${binding.model} (${binding.profile})` : "Codex's configured model");
  return present([result && `${result.completed_tasks} of ${plural(result.expected_tasks, "task")}`, model]).join(", ");
}
