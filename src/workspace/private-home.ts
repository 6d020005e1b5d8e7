// A moved copy has no mounts, so the user's home folder is read-only in it. Its commands get a home and caches of their
// own in the temp folder, which borrow from the user's through links. The sandbox judges a link by where it leads, so
// nothing can be changed through one, and what is hidden stays hidden.

import { constants, cpSync, existsSync, mkdtempSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "../process/files.ts";
import { type Borrowing, downloadCaches, readOnlyGradleCache, writtenFolders } from "./tool-folders.ts";
import { namesIn } from "./upper-layer.ts";

/** Finds a path into the folders that are made here. */
export const PRIVATE_PATH = /\/tmp\/\.(?:home\/|downloads-)/;
const AS_THEY_ARE = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };

type Variables = Record<string, string>;

interface OwnFolder {
  variable: string;
  path: string;
  entriesAtFirst: number;
}

/**
 * Gives the variables for a workspace's next command. A download cache is replaced only from the first command with a
 * network, because until then the user's own serves better: all of it is there, and builds made from it stay fresh.
 */
export function privateHome(root: string, temp: string, lockfiles: string[]): (network: boolean) => Variables {
  let always: OwnFolder[] | undefined;
  let downloads: OwnFolder[] | undefined;
  return (network) => {
    const caches = downloadCaches(lockfiles, root);
    always ??= furnishAll(homeIn(temp), writtenFolders(lockfiles));
    // An earlier command may have left a link at any name that it could foresee.
    if (network) downloads ??= furnishAll(mkdtempSync(join(temp, ".downloads-")), caches);
    // After `npm ci` as the setup, Go is still better off with the user's cache.
    const inUse = (downloads ?? []).filter((own) => network || namesIn(own.path).length > own.entriesAtFirst);
    const usersCaches = caches.filter(({ users }) => existsSync(users));
    return {
      ...readOnlyGradleCache(),
      ...Object.fromEntries(usersCaches.map(({ variable, users }) => [variable, process.env[variable] || users])),
      ...Object.fromEntries([...always, ...inUse].map(({ variable, path }) => [variable, path])),
    };
  };
}

/** Where `variable` leads in every command of the workspace with this temp folder. */
export function writtenFolder(temp: string, variable: string): string {
  return join(homeIn(temp), variable);
}

function homeIn(temp: string): string {
  return join(temp, ".home");
}

function furnishAll(parent: string, borrowings: Borrowing[]): OwnFolder[] {
  return borrowings.map((borrowing) => furnish(makeFolder(join(parent, borrowing.variable)), borrowing));
}

function furnish(path: string, { variable, users, linked, copied }: Borrowing): OwnFolder {
  const place = (name: string): string => {
    makeFolder(dirname(join(path, name)));
    return join(path, name);
  };
  const present = (names: string[] = []): string[] =>
    [...new Set(names)].filter((name) => existsSync(join(users, name)));
  if (existsSync(users)) {
    for (const name of present(linked?.())) symlinkSync(join(users, name), place(name));
    for (const name of present(copied?.())) cpSync(join(users, name), place(name), AS_THEY_ARE);
  }
  return { variable, path, entriesAtFirst: namesIn(path).length };
}
