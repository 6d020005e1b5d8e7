import type { Stats } from "node:fs";
import type { Agent } from "../codex/agent.ts";
import type { Codex } from "../codex/locate.ts";
import type { Access } from "../codex/sandbox.ts";
import type { Environment } from "../documents/secrets.ts";
import type { Command } from "../process/job.ts";
import type { Layer } from "../repo/checkout.ts";
import type { Repository } from "../repo/locate.ts";

/** How workspaces are made on this machine, and what confines the commands in them. */
export type Confinement =
  | { workspace: "overlay"; bubblewrap: string; sandboxed: boolean }
  | { workspace: "copy"; bubblewrap: string; sandboxed: boolean }
  | { workspace: "copy"; codex: Codex; sandboxed: true }
  | { workspace: "copy"; sandboxed: false };

/** What all workspaces of one task have in common. */
export interface Site {
  repository: Repository;
  confinement: Confinement;
  /** Governor's state, which no command may see. */
  stateHome: string;
  /** The task's output folder, hidden too when it lies outside the state. */
  outputFolder?: string;
  /** More to hide along with the state, such as the checkout from a reviewer. */
  hidden?: string[];
}

/** A path that may differ from the checkout. Without `stats`, all that the checkout has at or beneath it is gone. */
export interface Touch {
  path: string;
  stats?: Stats;
  /** Its name is not UTF-8, so it can be neither read nor landed. */
  isMisnamed?: boolean;
}

export type FolderFilter = (folder: string) => boolean | Promise<boolean>;

/** What a workspace holds. It can be read after every process that used it has died. */
export interface WorkspaceFiles {
  /** Where touched files lie on the host, at their repository paths. */
  folder: string;
  /** A removal comes before whatever was put in its place. */
  touched(enter: FolderFilter): AsyncGenerator<Touch>;
  /** Where the host has what the workspace shows at a path. Undefined when it shows nothing there. */
  locate(path: string): string | undefined;
}

/** A private, writable view of the checkout. */
export interface Workspace {
  /** The repository's root as commands see it. */
  root: string;
  /** A private temp folder: where it is on the host, and where commands see it. */
  temp: { host: string; inside: string };
  files: WorkspaceFiles;
  /** The environment with each path into the checkout leading here instead. */
  adapt(env: Environment): Environment;
  /** What the agent's own sandbox should allow. Null when it is to run without one. */
  agentAccess(agent: Agent, network: boolean): Access | null;
  /** Runs the agent's program in this view. */
  agentCommand(agent: Agent, argv: string[], env: Environment): Command;
  /** Runs code that the agent may have written: the host read-only, secrets hidden, and no network unless asked. */
  confinedCommand(argv: string[], env: Environment, network: boolean): Command;
}

export interface WorkspaceOptions {
  /** Laid over the checkout at the start, with the current time. */
  layer?: Layer;
  /** Whether `files.touched` will be read. */
  tracked?: boolean;
  /** Ends a slow set-up early. */
  signal?: AbortSignal;
}
