import { findRepository } from "../../repo/locate.ts";
import type { Invocation } from "../command.ts";
import { repositoryFrom } from "../state.ts";

/** The project that a listing is narrowed to. There is none with `--all`, or outside a repository. */
export function listedProject(invocation: Invocation): string | undefined {
  const repository = invocation.has("repo") ? repositoryFrom(invocation) : findRepository(".");
  return invocation.has("all") ? undefined : repository?.projectId;
}
