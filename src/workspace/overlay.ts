import { join } from "node:path";
import { makeFolder } from "../process/files.ts";
import { mountedCommands, TEMP } from "./bubblewrap.ts";
import { mirrorFolder, upperLayerFiles, writeUpperLayer } from "./upper-layer.ts";
import type { Site, Workspace, WorkspaceOptions } from "./workspace.ts";

/** A copy-on-write view, which costs the same to set up at any size. */
export function openOverlay(
  site: Site,
  bubblewrap: string,
  folder: string,
  { layer = [] }: WorkspaceOptions,
): Workspace {
  const { root } = site.repository;
  const own = (name: string): string => makeFolder(join(folder, name));
  const [work, temp, upper] = [own("work"), own("tmp"), join(folder, "upper")];
  mirrorFolder(root, upper);
  writeUpperLayer(root, upper, layer);
  const commands = mountedCommands(site, bubblewrap, folder, {
    // An overlay renames no folder of the checkout.
    root: () => ["--overlay-src", root, "--overlay", upper, work, root],
    agentTemp: () => ["--overlay-src", own("nothing"), "--overlay", temp, own("tmp-work"), TEMP],
  });
  return { ...commands, root, temp: { host: temp, inside: TEMP }, files: upperLayerFiles(root, upper) };
}
