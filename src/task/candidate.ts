// The audit of the tree: what a workspace really holds, whatever the agent said or the gate saw.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { baseName, parentFolders } from "../documents/path-scope.ts";
import type { WriteRules } from "../documents/write-rules.ts";
import { signatureOf, statOf } from "../process/files.ts";
import type { Checkout, Layer } from "../repo/checkout.ts";
import { type IsIgnored, ignoreRules } from "../repo/ignored.ts";
import type { Repository } from "../repo/locate.ts";
import { type Change, MODES, sameEntry, type Tree } from "../repo/tree.ts";
import { isMisnamed } from "../workspace/names.ts";
import type { WorkspaceFiles } from "../workspace/workspace.ts";
import { sortOutMisnamed } from "./misnamed.ts";
import { movedOutOfScope } from "./moves.ts";

export interface Candidate {
  /** The in-scope differences from the baseline. */
  changes: Change[];
  /** The same changes as files, for a snapshot or the checkout. */
  layer: Layer;
  strays: Change[];
  /** Changes that no patch of this repository can hold, because they lie inside a submodule or are misnamed. */
  foreignPaths: string[];
  /** Those of them that are in scope, and are left out only because their names are not UTF-8. */
  misnamedPaths: string[];
  /** Whether the layer's files are still the ones that were read. */
  isCurrent(): boolean;
}

export interface Audit {
  checkout: Checkout;
  baseline: Tree;
  excludesFile: string;
}

export async function readCandidate(audit: Audit, files: WorkspaceFiles, rules: WriteRules): Promise<Candidate> {
  const { repository } = audit.checkout;
  const isIgnored = ignoredInWorkspace(repository, audit.excludesFile, files, rules);
  const { differences, foreignPaths, misnamed, written } = await readDifferences(audit, files, rules, isIgnored);
  const inScope = differences.filter(
    ({ path, before }) => rules.standing(path, before !== undefined) === "deliverable",
  );
  const movedOut = await movedOutOfScope(repository.root, files, inScope, differences);
  const changes = await thoseWithRoom(
    audit.baseline,
    repository.root,
    inScope.filter(({ path }) => !movedOut.has(path)),
  );
  const kept = new Set(changes);
  const unreadable = await sortOutMisnamed(misnamed, audit.baseline, rules, isIgnored);
  return {
    changes,
    layer: changes.map(({ path, after }) => ({ path, source: after ? join(files.folder, path) : null })),
    strays: differences.filter((change) => !kept.has(change)),
    foreignPaths: [...foreignPaths, ...unreadable.map(({ path }) => path)],
    misnamedPaths: unreadable.flatMap(({ path, isInScope }) => (isInScope ? path : [])).sort(),
    isCurrent: () =>
      changes.every(({ path, after }) => !after || signatureOf(statOf(join(files.folder, path))) === written.get(path)),
  };
}

/** Lanes own disjoint paths, apart from a shared lockfile or a new test, where the first lane wins. */
export function unionOf(candidates: readonly Candidate[]): Candidate {
  const firstOfEach = <Item extends { path: string }>(items: Item[]): Item[] =>
    [...Map.groupBy(items, ({ path }) => path).values()].flatMap((group) => group.slice(0, 1));
  const all = candidates.flatMap((candidate) => candidate.changes);
  const firsts = firstOfEach(all);
  const files = new Set(firsts.flatMap(({ path, after }) => (after ? path : [])));
  // One lane's file cannot be another's folder. Were it a link, writing the other's files would follow it.
  const changes = firsts.filter(({ path, after }) => !after || !parentFolders(path).some((each) => files.has(each)));
  const winners = new Map(changes.map(({ path, after }) => [path, after]));
  const losers = all.filter(({ path, after }) => !sameEntry(winners.get(path), after));
  return {
    changes,
    layer: firstOfEach(candidates.flatMap((candidate) => candidate.layer)).filter(({ path }) => winners.has(path)),
    strays: firstOfEach([...candidates.flatMap((candidate) => candidate.strays), ...losers]),
    foreignPaths: candidates.flatMap((candidate) => candidate.foreignPaths),
    misnamedPaths: candidates.flatMap((candidate) => candidate.misnamedPaths),
    isCurrent: () => candidates.every((candidate) => candidate.isCurrent()),
  };
}

/** A `.gitignore` counts as the agent left it where that will land, and where a tool put it into a new cache folder. */
export function ignoredInWorkspace(
  repository: Repository,
  excludesFile: string,
  files: WorkspaceFiles,
  rules: WriteRules,
): IsIgnored {
  const isIgnored = ignoreRules(repository, excludesFile, (path) => {
    const original = join(repository.root, path);
    return statOf(original) && rules.standing(path, true) !== "deliverable" ? original : files.locate(path);
  });
  return (path, isFolder) => baseName(path) === ".git" || isIgnored(path, isFolder);
}

async function readDifferences(
  { checkout, baseline }: Audit,
  files: WorkspaceFiles,
  rules: WriteRules,
  isIgnored: IsIgnored,
): Promise<{ differences: Change[]; foreignPaths: string[]; misnamed: Set<string>; written: Map<string, string> }> {
  const { root } = checkout.repository;
  // Git goes on tracking what was added before a rule came to ignore it.
  const counts = async (path: string, isFolder: boolean): Promise<boolean> =>
    !isIgnored(path, isFolder) || (await baseline.entry(path)) !== undefined;
  const matters = (path: string): boolean => rules.standing(path, false) !== "scratch";
  const changes = new Map<string, Change>();
  const written = new Map<string, string>();
  const foreignPaths: string[] = [];
  const misnamed = new Set<string>();

  const enter = async (folder: string): Promise<boolean> =>
    (await counts(folder, true)) && makeReadable(join(files.folder, folder));

  for await (const touch of files.touched(enter)) {
    const { path, stats } = touch;
    if (!matters(path) || (stats && !(await counts(path, false)))) continue;
    if (await liesInSubmodule(baseline, path)) foreignPaths.push(path);
    else if (touch.isMisnamed) misnamed.add(path);
    else if (stats && makeReadable(join(files.folder, path)))
      written.set(path, signatureOf(statOf(join(files.folder, path))));
    else {
      for await (const [gone, before] of baseline.files(path)) {
        if (before.mode === MODES.submodule) foreignPaths.push(gone);
        else if (isMisnamed(root, gone)) misnamed.add(gone);
        // A sparse checkout never showed some of the baseline's files, so nobody removed them.
        else if (matters(gone) && statOf(join(root, gone))) changes.set(gone, { path: gone, before, after: undefined });
      }
    }
  }
  const stored = await checkout.storeFiles(baseline, files.folder, [...written.keys()]);
  for (const path of written.keys()) {
    const entry = await baseline.entry(path);
    changes.set(path, { path, before: entry?.mode === MODES.folder ? undefined : entry, after: stored.get(path) });
  }
  const differences = [...changes.values()].filter(({ before, after }) => !sameEntry(before, after));
  return { differences: differences.sort((a, b) => (a.path < b.path ? -1 : 1)), foreignPaths, misnamed, written };
}

/** Drops the new files that would overwrite something, or lie behind a link, once the strays are gone. */
async function thoseWithRoom(baseline: Tree, root: string, standing: Change[]): Promise<Change[]> {
  const deleted = new Set(standing.filter(({ after }) => !after).map(({ path }) => path));

  async function hasRoom(path: string): Promise<boolean> {
    for await (const [occupant] of baseline.files(path)) if (!deleted.has(occupant)) return false;
    for (const folder of parentFolders(path)) {
      const entry = await baseline.entry(folder);
      // The baseline lacks a link that git ignores, such as one to a folder of data.
      const isInTheWay = entry ? entry.mode !== MODES.folder : statOf(join(root, folder))?.isSymbolicLink();
      if (isInTheWay && !deleted.has(folder)) return false;
    }
    return true;
  }

  const changes: Change[] = [];
  for (const change of standing) if (change.before || (await hasRoom(change.path))) changes.push(change);
  return changes;
}

async function liesInSubmodule(baseline: Tree, path: string): Promise<boolean> {
  for (const folder of parentFolders(path)) if ((await baseline.entry(folder))?.mode === MODES.submodule) return true;
  return false;
}

/** One file that the agent closed to everyone must not cost all of its work. False when it is gone. */
function makeReadable(path: string): boolean {
  const stats = statOf(path);
  const needed = stats?.isDirectory() ? 0o500 : 0o400;
  if (stats && (stats.mode & needed) !== needed) chmodSync(path, stats.mode | needed);
  return stats !== undefined;
}
