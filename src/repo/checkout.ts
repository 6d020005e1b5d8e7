import { copyFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { childPath, parentFolders } from "../documents/path-scope.ts";
import { makeFolder, signatureOf, statOf } from "../process/files.ts";
import type { ChangeWatch } from "./changes.ts";
import { filtersInCheckout } from "./filters.ts";
import { records } from "./git.ts";
import type { Repository } from "./locate.ts";
import { ObjectStore } from "./objects.ts";
import { type Change, type Entry, MODES, Tree } from "./tree.ts";

/** About 4,000 files. Below that, looking at them all again is cheaper than watching them. */
const WATCHED_INDEX_BYTES = 400_000;

/** Files to lay over a checkout. `source` is an absolute path to copy from, or null to delete. */
export type Layer = { path: string; source: string | null }[];

/** Turns files into trees and back, through private indexes. The Owner's index is only ever read. */
export class Checkout implements Disposable {
  readonly store: ObjectStore;
  private readonly index: string;
  /** For each folder, the files that were last stored from it. */
  private readonly stored = new Map<string, { state: string; entries: Promise<Map<string, Entry>> }>();
  private filters?: Promise<string[]>;
  private latest?: Tree;
  private changes?: ChangeWatch;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly repository: Repository,
    objectsFolder: string,
    private readonly scratchFolder: string,
    /** Whether snapshots also read the files that the Owner has told git not to look at. It costs a process. */
    private readonly seesHiddenEdits = false,
  ) {
    this.store = new ObjectStore(repository, objectsFolder);
    this.index = this.scratchName();
  }

  tree(id: string): Tree {
    return new Tree(this.store, id);
  }

  /** The checkout as it is now: tracked and untracked files, without ignored ones. */
  snapshot(): Promise<Tree> {
    const tree = this.queue.then(async () =>
      this.latest && (await this.changes?.sawChange()) === false ? this.latest : this.sweep(),
    );
    this.queue = tree.catch(() => {});
    return tree;
  }

  /** Takes a snapshot and, in a large checkout, makes later ones free for as long as nothing changes. */
  async watch(excludesFile: string): Promise<Tree> {
    if ((statOf(join(this.repository.gitFolder, "index"))?.size ?? 0) < WATCHED_INDEX_BYTES) return this.snapshot();
    const [{ watchForChanges }, { ignoreRules }] = await Promise.all([import("./changes.ts"), import("./ignored.ts")]);
    const isIgnored = ignoreRules(this.repository, excludesFile);
    const isTracked = async (path: string): Promise<boolean> => (await this.latest?.entry(path)) !== undefined;
    const passedOver: string[] = [];
    const changes = await watchForChanges(this.repository.root, async (path, isFolder) => {
      if (!isIgnored(path, isFolder) || (await isTracked(path))) return true;
      if (isFolder) passedOver.push(path);
      return false;
    });
    const tree = await this.snapshot();
    // An ignored folder can hold tracked files, which is known only now. Those would change unseen.
    if ((await Promise.all(passedOver.map(isTracked))).includes(true)) changes?.[Symbol.dispose]();
    else this.changes = changes;
    return tree;
  }

  /**
   * Stores files from another folder as git would store them here: with `base`'s attributes, filters and modes.
   * Calls for one folder take turns, so no git is still at work when the latest has settled.
   */
  storeFiles(base: Tree, folder: string, paths: readonly string[]): Promise<Map<string, Entry>> {
    const state = JSON.stringify([base.id, paths.map((path) => [path, signatureOf(statOf(join(folder, path)))])]);
    const earlier = this.stored.get(folder);
    const afresh = (): Promise<Map<string, Entry>> => this.storeAfresh(base, folder, paths);
    const entries = earlier?.entries.then((known) => (earlier.state === state ? known : afresh()), afresh) ?? afresh();
    this.stored.set(folder, { state, entries });
    return entries;
  }

  /** Writes the new side of some changes to a scratch folder, as a checkout would hold them. */
  async layerOf(changes: readonly Change[]): Promise<Layer> {
    const folder = makeFolder(this.scratchName());
    const fileChanges = changes.filter(({ before, after }) => (after ?? before)?.mode !== MODES.submodule);
    const written = fileChanges.flatMap(({ path, after }): [string, Entry][] => (after ? [[path, after]] : []));
    if (written.length > 0) {
      await this.store.git(["checkout-index", "--all", `--prefix=${folder}/`], { env: await this.indexOf(written) });
    }
    return fileChanges.map(({ path, after }) => ({ path, source: after ? join(folder, path) : null }));
  }

  /** Throws a GitError when the patch does not apply. */
  async applyPatch(base: Tree, patchFile: string): Promise<Tree> {
    const env = { GIT_INDEX_FILE: this.scratchName() };
    await this.store.git(["read-tree", base.id], { env });
    await this.store.git(["apply", "--cached", "--whitespace=nowarn", patchFile], { env });
    return this.tree((await this.store.git(["write-tree"], { env })).trim());
  }

  [Symbol.dispose](): void {
    this.store[Symbol.dispose]();
    this.changes?.[Symbol.dispose]();
    this.changes = undefined;
  }

  private async storeAfresh(base: Tree, folder: string, paths: readonly string[]): Promise<Map<string, Entry>> {
    if (paths.length === 0) return new Map();
    const attributeFiles = ["", ...paths.flatMap(parentFolders)].map((parent) => childPath(parent, ".gitattributes"));
    const known: [string, Entry][] = [];
    for (const path of new Set([...attributeFiles, ...paths])) {
      const entry = await base.entry(path);
      if (entry && entry.mode !== MODES.folder) known.push([path, entry]);
    }
    this.filters ??= filtersInCheckout(this.repository.root);
    const [env, settings] = await Promise.all([this.indexOf(known), this.filters]);
    const options = { env, settings, workTree: folder };
    await this.store.git(["update-index", "--add", "--replace", "-z", "--stdin"], {
      ...options,
      stdin: nulTerminated(paths),
    });
    const stored = records(await this.store.git(["ls-files", "--stage", "-z"], options)).map(
      (record): [string, Entry] => {
        const [mode = "", id = ""] = record.split(" ", 2);
        return [record.slice(record.indexOf("\t") + 1), { mode, id }];
      },
    );
    return new Map(stored);
  }

  private async sweep(): Promise<Tree> {
    const env = { GIT_INDEX_FILE: this.index };
    if (!this.latest) this.copyOwnersIndex();
    if (!this.latest && this.seesHiddenEdits) await this.clearIndexFlags();
    // Git would pass over files that are there but outside a sparse checkout's patterns. The flag needs git 2.34.
    const sparse = statOf(join(this.repository.gitFolder, "info/sparse-checkout")) ? ["--sparse"] : [];
    // Exit code 1: it passed over an unreadable file or a nested repository without a commit.
    const added = await this.store.git(["add", "--all", "--verbose", "--ignore-errors", ...sparse], {
      env,
      accept: [1],
    });
    if (!this.latest || added) this.latest = this.tree((await this.store.git(["write-tree"], { env })).trim());
    return this.latest;
  }

  /** `assume-unchanged` and `skip-worktree`, on files that are there. A sparse checkout's absent ones keep theirs. */
  private async clearIndexFlags(): Promise<void> {
    const env = { GIT_INDEX_FILE: this.index };
    const flagged = (await this.store.git(["ls-files", "-v", "-z"], { env })).match(/(?<=(?:^|\0)[hSs] )[^\0]+/g) ?? [];
    const stdin = nulTerminated(flagged.filter((path) => statOf(join(this.repository.root, path))));
    for (const flag of stdin ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
      await this.store.git(["update-index", flag, "-z", "--stdin"], { env, stdin });
    }
  }

  /** Its cached file times spare hashing the whole checkout. */
  private copyOwnersIndex(): void {
    const ownersIndex = join(this.repository.gitFolder, "index");
    const stats = statOf(ownersIndex);
    rmSync(this.index, { force: true });
    if (!stats) return;
    copyFileSync(ownersIndex, this.index);
    // Git distrusts the times of files that are as new as the index, so the copy must not look newer.
    utimesSync(this.index, stats.atime, new Date(Math.floor(stats.mtimeMs)));
  }

  private async indexOf(entries: [string, Entry][]): Promise<{ GIT_INDEX_FILE: string }> {
    const env = { GIT_INDEX_FILE: this.scratchName() };
    const stdin = nulTerminated(entries.map(([path, { mode, id }]) => `${mode} ${id}\t${path}`));
    if (entries.length > 0) await this.store.git(["update-index", "-z", "--index-info"], { env, stdin });
    return env;
  }

  private scratchName(): string {
    return join(makeFolder(this.scratchFolder), `git-${Bun.randomUUIDv7()}`);
  }
}

function nulTerminated(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join("");
}
