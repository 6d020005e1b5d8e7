import type { CommandSpec, Flag } from "../command.ts";
import { OWNER, REPO } from "../flags.ts";

const CODEX_HOME: Record<string, Flag> = {
  "codex-home": { value: "DIR", help: "Codex's home (default: CODEX_HOME, else ~/.codex)" },
};

const GOVERNOR_REPO: Record<string, Flag> = {
  "governor-repo": { value: "DIR", help: "Governor's checkout: other projects are closed while it is ahead" },
};

export const GATE_COMMANDS: CommandSpec[] = [
  {
    name: "gate explain",
    operands: "-- [COMMAND...]",
    summary: "Show what the gate would say to a call; runs and records nothing",
    example: "governor gate explain -- 'sed -i s/a/b/ README.md'",
    flags: {
      tool: { value: "NAME", help: "The tool (default: Bash). COMMAND is then its patch or JSON input" },
      ...REPO,
    },
    load: async () => (await import("../commands/gate.ts")).explain,
  },
  {
    name: "gate config",
    summary: "Show the policies in order and the lists in force",
    example: "governor gate config",
    flags: REPO,
    load: async () => (await import("../commands/gate.ts")).config,
  },
  {
    name: "gate log",
    operands: "[TASK]",
    summary: "Show the gate's decisions for a task, or the project's latest",
    example: "governor gate log 3f9a1c",
    flags: {
      limit: { value: "N", help: "Only the last N (default: all of a task's, 200 of a project's)" },
      ...REPO,
      all: { help: "Every project's decisions, and the refusals outside them" },
    },
    load: async () => (await import("../commands/gate.ts")).log,
  },
  {
    name: "grant list",
    summary: "Show what the Owner has been asked, and the answers",
    example: "governor grant list",
    flags: { ...REPO, all: { help: "Every project's grants" } },
    load: async () => (await import("../commands/grant.ts")).list,
  },
  {
    name: "grant approve",
    operands: "ID",
    summary: "Approve a request, by default for one use within 24 hours",
    example: "governor grant approve 3f9a1c0b7d2e4f68-1 --owner-authorization-ref ticket-7 --expires 2h",
    flags: {
      ...OWNER,
      confirmation: { value: "TEXT", help: "Your exact words of approval (default: the question)" },
      uses: { value: "N", help: "How often it may be used (default: 1, at most 100)" },
      expires: { value: "TIME", help: "How long it lasts, such as 30m or 7d (default: 24h, at most 30d)" },
    },
    load: async () => (await import("../commands/grant.ts")).approve,
  },
  {
    name: "grant deny",
    operands: "ID",
    summary: "Refuse a request; a refused call stays refused in this project",
    example: "governor grant deny 3f9a1c0b7d2e4f68-1",
    load: async () => (await import("../commands/grant.ts")).deny,
  },
  {
    name: "grant revoke",
    operands: "ID",
    summary: "Withdraw an approval or a request; it can be asked again",
    example: "governor grant revoke 3f9a1c0b7d2e4f68-1",
    load: async () => (await import("../commands/grant.ts")).revoke,
  },
  {
    name: "default-enable",
    summary: "Put the gate in front of interactive Codex",
    example: "governor default-enable --enrolled-only",
    flags: {
      "enrolled-only": { help: "Leave repositories that are not enrolled alone" },
      ...CODEX_HOME,
      ...GOVERNOR_REPO,
    },
    load: async () => (await import("../commands/default-entry.ts")).enable,
  },
  {
    name: "default-upgrade",
    summary: "Make this binary the one that interactive Codex calls",
    example: "governor default-upgrade --owner-authorization-ref ticket-7",
    flags: { ...OWNER, ...CODEX_HOME, ...GOVERNOR_REPO },
    load: async () => (await import("../commands/default-entry.ts")).upgrade,
  },
  {
    name: "default-disable",
    summary: "Take the gate away from interactive Codex",
    example: "governor default-disable",
    flags: CODEX_HOME,
    load: async () => (await import("../commands/default-entry.ts")).disable,
  },
];
