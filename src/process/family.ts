import { hasErrorCode } from "../documents/refusal.ts";
import { type ProcessIdentity, type ProcessInfo, type ProcessTable, processTable } from "./table.ts";

/** Every process of a job inherits this variable, which finds those whose parents are gone. */
export const MARK_VARIABLE = "GOVERNOR_JOB";

const TERMINATION_GRACE_MS = 1000;
const KILL_PATIENCE_MS = 2000;
const POLL_MS = 5;

/** All that descends from some processes or carries a mark. A member once seen stays one. */
export class Family {
  private readonly known = new Map<number, number>();

  constructor(
    private readonly kin: {
      /** Matches marks that start with it, so a task's hash finds all of its jobs. */
      mark?: string;
      root?: ProcessIdentity;
      /** No member started before this process, which spares reading every environment on the machine. */
      notBefore?: ProcessIdentity;
    },
    private readonly table: ProcessTable = processTable,
  ) {
    if (kin.root) this.known.set(kin.root.pid, kin.root.started);
  }

  members(): ProcessInfo[] {
    const { mark, root, notBefore = root } = this.kin;
    const candidates = this.table.list().filter(({ started }) => started >= (notBefore?.started ?? 0));
    const isMarked = ({ pid, ended }: ProcessInfo): boolean =>
      mark !== undefined &&
      !ended &&
      pid !== process.pid &&
      this.table.environmentHolds(pid, `${MARK_VARIABLE}=${mark}`);
    const members = new Set(candidates.filter((each) => this.known.get(each.pid) === each.started || isMarked(each)));
    const children = Map.groupBy(candidates, ({ parent }) => parent);
    for (const member of members) {
      this.known.set(member.pid, member.started);
      for (const child of children.get(member.pid) ?? []) members.add(child);
    }
    return [...members].filter(({ pid, ended }) => !ended && pid !== process.pid);
  }

  /** SIGTERM, a grace, then SIGKILL until none is left. Gives the number that outlived even that. */
  async reap(graceMs = TERMINATION_GRACE_MS): Promise<number> {
    let members = this.members();
    // The root is the wrapper that holds the others: ending it first would kill them without their grace.
    const asked = new Set([this.kin.root?.pid]);
    const killAt = performance.now() + graceMs;
    while (members.length > 0 && performance.now() < killAt + KILL_PATIENCE_MS) {
      // A wrapper that was stopped as it started has yet to start its command.
      const unasked = members.filter(({ pid }) => !asked.has(pid));
      for (const { pid } of unasked) asked.add(pid);
      this.signal(unasked, "SIGTERM");
      if (performance.now() >= killAt) this.signal(members, "SIGKILL");
      await Bun.sleep(POLL_MS);
      members = this.members();
    }
    return members.length;
  }

  private signal(targets: ProcessInfo[], signal: "SIGTERM" | "SIGKILL"): void {
    for (const target of targets) {
      try {
        this.table.signal(target, signal);
      } catch (error) {
        // It has just ended, or it changed its user and will be counted as a survivor.
        if (!hasErrorCode(error, "ESRCH", "EPERM")) throw error;
      }
    }
  }
}
