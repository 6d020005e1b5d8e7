// A Codex that Governor did not start may be anywhere and write anywhere, so each path chooses the court that judges it.
import { homedir } from "node:os";
import { dirname } from "node:path";
import { codexHome } from "../codex/home.ts";
import { shortHash } from "../documents/hash.ts";
import { isInside } from "../documents/path-scope.ts";
import type { Policy } from "../documents/policy.ts";
import { printable } from "../documents/text.ts";
import { writeRules } from "../documents/write-rules.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { enrolmentOf, policyChanged } from "../ledger/policies.ts";
import { addressOf, leaseHolder } from "../ledger/tasks.ts";
import { realPathOf } from "../process/files.ts";
import { ignoreRules } from "../repo/ignored.ts";
import { findRepository, incarnationOf, type Repository } from "../repo/locate.ts";
import { type Authority, UNGOVERNED } from "./case.ts";
import { checkoutFingerprint, type EntrySettings, entrySettings } from "./entry.ts";
import type { Venue } from "./fallback.ts";
import { type Court, type Hearing, openHearing } from "./hearing.ts";
import type { Intent, Surroundings } from "./intent.ts";
import { ownPaths } from "./own-ground.ts";
import type { Write } from "./shell/analysis.ts";
import { namedPaths } from "./targets.ts";
import { HOST_FILES } from "./view.ts";

export function hostSurroundings(): Surroundings {
  // A hook has Codex's environment, and so do the commands that it judges.
  return { files: HOST_FILES, variables: { HOME: homedir(), TMPDIR: process.env.TMPDIR ?? "" } };
}

/** One hearing for the working directory, which also takes the writes outside all projects, and one for each other project. */
export function hearingsFor(ledger: Ledger, intent: Intent): Hearing[] {
  const entry = entrySettings(codexHome());
  const projectIn = new Map<string, Repository | undefined>();
  const projectOf = (folder: string): Repository | undefined =>
    projectIn.getOrInsertComputed(folder, () => governingProject(ledger, folder, entry));
  const here = projectOf(intent.call.cwd);
  const dockets = new Map([[here?.root, { repository: here, writes: [] as Write[] }]]);
  const docketOf = (repository = here): Write[] =>
    dockets.getOrInsert(repository?.root, { repository, writes: [] }).writes;

  for (const write of intent.writes) {
    // A link or a file belongs to the folder that holds it, wherever it leads.
    const isFolder = HOST_FILES.kind(write.path) === "folder";
    docketOf(projectOf(isFolder ? write.path : dirname(write.path))).push(write);
    if (!write.recursive) continue;
    const roots = [here?.root, ...ledger.recent(policyChanged).map(({ data }) => data?.root)];
    for (const root of new Set(roots))
      if (root && root !== write.path && isInside(write.path, root)) docketOf(projectOf(root)).push(write);
  }
  // `cd ~/app && make` is work in that project, wherever it was typed.
  if (intent.effect === "opaque" || intent.effect === "irreversible")
    for (const path of new Set([...intent.folders, ...namedPaths(intent)]))
      if (HOST_FILES.kind(realPathOf(path)) === "folder") docketOf(projectOf(path));

  return [...dockets.values()].map(({ repository, writes }) => {
    const authority = repository ? authorityIn(ledger, repository, entry, intent.effect !== "read") : UNGOVERNED;
    return openHearing(ledger, hostCourt(ledger, repository, authority), intent, writes);
  });
}

/** For a call whose hearings failed. Each step knows better than the one before, and may meet the damage. Never throws. */
export function venueAt(ledger: Ledger | undefined, cwd: string): Venue {
  const venueOf = (repository: Repository | undefined, policy?: Policy): Venue => ({
    authority: repository ? { kind: "none", policy, why: "Governor's state is damaged." } : UNGOVERNED,
    address: { project: repository?.projectId ?? "", subject: repository?.projectId ?? "" },
    laneId: null,
  });
  let venue = venueOf(undefined);
  try {
    venue = venueOf(findRepository(cwd));
    if (!ledger) return venue;
    const entry = entrySettings(codexHome());
    const repository = governingProject(ledger, cwd, entry);
    venue = venueOf(repository, repository && enrolmentOf(ledger, repository.projectId)?.policy);
    const authority = repository && authorityIn(ledger, repository, entry, false);
    return authority?.kind === "lease" ? { ...venue, authority, address: addressOf(authority.task) } : venue;
  } catch {
    return venue;
  }
}

/** A submodule, or any other repository inside an enrolled one, is part of that project unless it is enrolled itself. */
function governingProject(ledger: Ledger, folder: string, entry: EntrySettings): Repository | undefined {
  const nearest = findRepository(folder);
  for (let each = nearest; each; each = each.root === "/" ? undefined : findRepository(dirname(each.root)))
    if (enrolmentOf(ledger, each.projectId)) return each;
  return entry.enrolled_only || nearest?.root === entry.governor_repo?.root ? undefined : nearest;
}

function authorityIn(ledger: Ledger, repository: Repository, entry: EntrySettings, changes: boolean): Authority {
  const policy = enrolmentOf(ledger, repository.projectId)?.policy;
  const none = (why: string): Authority => ({ kind: "none", policy, why });
  const root = printable(repository.root);
  const outdated = changes && outdatedRuntime(entry, repository);
  if (outdated) return none(outdated);
  if (!policy) return none(`${root} is not enrolled with Governor. Ask the Owner to run \`governor init\` there.`);
  const task = leaseHolder(ledger, repository);
  const start = "Ask the Owner to run `governor prepare CAPSULE` and `governor start TASK`.";
  if (!task || task.incarnation !== incarnationOf(repository))
    return none(`No task holds a lease on ${root}. ${start}`);
  if (task.lease_expires_at <= Date.now()) return none(`The lease on ${root} has expired. ${start}`);
  if (task.route === "execute")
    return none(`Task ${shortHash(task.task_hash)} holds the lease on ${root} for its own agent. Wait until it ends.`);
  return { kind: "lease", policy: task.policy, task, rules: writeRules(task.policy, task.capsule) };
}

function outdatedRuntime({ governor_repo: source }: EntrySettings, repository: Repository): string | undefined {
  if (!source || source.root === repository.root) return undefined;
  const fingerprint = checkoutFingerprint(source.root);
  if (fingerprint === source.fingerprint) return undefined;
  const state = fingerprint === undefined ? "is missing" : "is ahead of the installed runtime";
  return `Governor's checkout ${printable(source.root)} ${state}. Ask the Owner to run \`governor default-upgrade\`.`;
}

function hostCourt(ledger: Ledger, repository: Repository | undefined, authority: Authority): Court {
  const surroundings = hostSurroundings();
  const { files, variables } = surroundings;
  const temp = ["/tmp", variables.TMPDIR || []].flat().map(realPathOf);
  let own: string[] | undefined;
  const ground = { files, root: repository?.root, temp, own: () => (own ??= ownPaths(ledger.home)), workspace: [] };
  if (authority.kind !== "lease") return { ...surroundings, repository, authority, ground };
  const { task, rules } = authority;
  const scope = { task, rules, isIgnored: ignoreRules(task.repository, task.excludes_file) };
  const seat = { task, laneId: null, root: task.repository.root, files };
  return { ...surroundings, repository, authority, ground: { ...ground, scope }, seat };
}
