// A running agent can put a link in place of a folder after its files were listed. Governor would follow that link with
// its own rights, and copy a hidden file to where the agent reads it.

import { chmodSync, closeSync, constants, fstatSync, openSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, removeTree, statOf } from "../process/files.ts";
import { IS_MAC } from "../process/platform.ts";
import type { Layer } from "../repo/checkout.ts";

/** Refuses a link anywhere in the path. Linux has no such flag, but tells where an open file really lies. */
const MAC_NOFOLLOW_ANY = 0x20000000;
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | (IS_MAC ? MAC_NOFOLLOW_ANY : constants.O_NOFOLLOW);

/** Copies a live workspace's layer out of the agent's reach. Its sources must be real paths. */
export async function holdStill(live: Layer, scratchFolder: string): Promise<{ layer: Layer } & Disposable> {
  const folder = makeFolder(join(scratchFolder, `held-${Bun.randomUUIDv7()}`));
  const layer: Layer = [];
  for (const [index, { path, source }] of live.entries()) {
    const copy = join(folder, String(index));
    try {
      if (source) await copyInPlace(source, copy);
    } catch (cause) {
      removeTree(folder);
      throw new Error(`${path} could not be read as it was listed. Stop what changes it, then try again.`, { cause });
    }
    layer.push({ path, source: source && copy });
  }
  return { layer, [Symbol.dispose]: () => removeTree(folder) };
}

async function copyInPlace(source: string, copy: string): Promise<void> {
  if (statOf(source)?.isSymbolicLink()) return symlinkSync(readlinkSync(source, "buffer"), copy);
  const descriptor = openSync(source, READ_FLAGS);
  try {
    const stats = fstatSync(descriptor);
    const isInPlace = IS_MAC || readlinkSync(`/proc/self/fd/${descriptor}`) === source;
    if (!isInPlace || !stats.isFile()) throw new Error(`${source} was replaced`);
    await Bun.write(copy, Bun.file(descriptor));
    chmodSync(copy, stats.mode & 0o777);
  } finally {
    closeSync(descriptor);
  }
}
