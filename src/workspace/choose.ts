import { statSync } from "node:fs";
import { join } from "node:path";
import { type Codex, findBubblewrap } from "../codex/locate.ts";
import { guardedLinksIn, sandboxedCommand } from "../codex/sandbox.ts";
import { Refusal } from "../documents/refusal.ts";
import { makeFolder, statOf } from "../process/files.ts";
import { mountBeneath } from "../process/linux.ts";
import { IS_MAC } from "../process/platform.ts";
import type { Repository } from "../repo/locate.ts";
import { outsideEditableInstall } from "./retarget.ts";
import type { Confinement } from "./workspace.ts";

const DO_NOTHING = ["/bin/sh", "-c", ":"];

export interface ConfinementWish {
  workspace: "auto" | "overlay" | "copy";
  /** `required` refuses where no sandbox starts, `best` takes what there is, and `none` is --no-sandbox. */
  sandbox: "required" | "best" | "none";
  codex: Codex | undefined;
}

/** Tries each kind for real, in `scratchFolder`, because no setting says whether a kernel will allow it. */
export async function chooseConfinement(
  { root }: Repository,
  wish: ConfinementWish,
  scratchFolder: string,
  isOverlayProven = false,
): Promise<Confinement> {
  const sandboxed = wish.sandbox !== "none";
  const bubblewrap = process.platform === "linux" ? findBubblewrap(wish.codex) : undefined;
  const own = (name: string): string => makeFolder(join(scratchFolder, name));
  let obstacle: string | undefined = "bubblewrap, which needs Linux, is neither in Codex's package nor on the PATH";
  if (bubblewrap && wish.workspace !== "copy") {
    const tryOverlay = (): Promise<string | undefined> =>
      mountFailure(bubblewrap, wish, ["--overlay-src", root, "--overlay", own("upper"), own("work"), root]);
    obstacle = overlayObstacle(root) ?? (isOverlayProven ? undefined : await tryOverlay());
    if (!obstacle) return { workspace: "overlay", bubblewrap, sandboxed };
  }
  if (wish.workspace === "overlay") {
    throw new Refusal(
      "sandbox_unavailable",
      `An overlay cannot work here: ${obstacle}.`,
      "Pass --workspace copy, or leave the flag out.",
    );
  }
  if (
    bubblewrap &&
    !(await mountFailure(bubblewrap, wish, ["--overlay-src", own("lower"), "--tmp-overlay", own("view")]))
  ) {
    return { workspace: "copy", bubblewrap, sandboxed };
  }
  return movedCopy(root, wish, own("sandbox"));
}

/** On Linux every command of the agent's would fail. A copy makes a folder of a linked `.git`, so that one does no harm. */
export function requireSandboxable({ root }: Repository): void {
  const link = !IS_MAC && guardedLinksIn(root).find((name) => name !== ".git");
  if (!link) return;
  throw new Refusal(
    "sandbox_unavailable",
    `${join(root, link)} is a link, and Codex's sandbox runs no command in a repository where it is one.`,
    `Make ${link} a folder. What is inside it may be links.`,
  );
}

async function movedCopy(
  root: string,
  { sandbox, codex }: ConfinementWish,
  scratchFolder: string,
): Promise<Confinement> {
  const install = outsideEditableInstall(root);
  if (install) {
    throw new Refusal(
      "sandbox_unavailable",
      `Only a copy at another path works on this machine, and ${install} would make Python import the checkout instead of it.`,
      "Use a virtual environment inside the repository, such as .venv.",
    );
  }
  if (sandbox === "none") return { workspace: "copy", sandboxed: false };
  const access = { writable: [scratchFolder], readOnly: [], hidden: [], network: false };
  const obstacle = codex
    ? await failureOf(sandboxedCommand(codex, access, { argv: DO_NOTHING, cwd: scratchFolder, env: process.env }).argv)
    : "Codex is not installed";
  if (codex && !obstacle) return { workspace: "copy", codex, sandboxed: true };
  if (sandbox === "best") return { workspace: "copy", sandboxed: false };
  throw new Refusal(
    "sandbox_unavailable",
    `No sandbox starts on this machine: ${obstacle}.`,
    "Allow user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0), or pass --no-sandbox if this host is itself disposable.",
  );
}

/** With any of these the mount may succeed, and the view be wrong or of no use to Codex's sandbox. */
function overlayObstacle(root: string): string | undefined {
  const mount = mountBeneath(root);
  if (mount) return `${mount} is a mount inside the repository`;
  if (statOf(join(root, ".git"))?.isSymbolicLink()) return `${root}/.git is a link`;
  return statSync(root).uid === process.getuid?.() ? undefined : `${root} belongs to another user`;
}

function mountFailure(bubblewrap: string, { sandbox }: ConfinementWish, mount: string[]): Promise<string | undefined> {
  const outer = [bubblewrap, "--unshare-user", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc"];
  // Codex's own sandbox must be able to start inside.
  const inner = sandbox === "required" ? [bubblewrap, "--unshare-user", "--unshare-net", "--ro-bind", "/", "/"] : [];
  return failureOf([...outer, ...mount, ...inner, ...DO_NOTHING]);
}

async function failureOf(argv: string[]): Promise<string | undefined> {
  const probe = Bun.spawn(argv, {
    stdin: "ignore",
    stdout: "ignore",
    stderr: "pipe",
    timeout: 20_000,
    env: process.env,
    detached: true,
  });
  const [complaint, exitCode] = await Promise.all([probe.stderr.text(), probe.exited]);
  return exitCode === 0
    ? undefined
    : complaint.trim().split("\n").at(-1)?.replace(/\.$/, "") || `exit code ${exitCode}`;
}
