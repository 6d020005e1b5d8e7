// Git starts a filter in the folder whose files it stores. Among an agent's files, `./clean.sh` or `python -m strip`
// would run the agent's code with no sandbox, so filters are sent back to the checkout.
import { shellLine } from "../documents/text.ts";
import { git, records } from "./git.ts";

/** They look at the file on disk, and load no code from beside it. */
const STAYS = /^git[- ](?:lfs|annex) /;

/** Settings that make each filter of the repository run in its checkout. */
export async function filtersInCheckout(root: string): Promise<string[]> {
  const found = await git(root, ["config", "-z", "--get-regexp", "^filter\\..*\\.(clean|process)$"], { accept: [1] });
  const lastOfEach = new Map(
    records(found).map((record) => record.split(/\n(.*)/s, 2) as [string, string | undefined]),
  );
  const leave = `files=$PWD; cd ${shellLine([root])} || exit; export GIT_WORK_TREE="$PWD"; `;
  return [...lastOfEach].flatMap(([key, command]) => {
    if (!command || STAYS.test(command)) return [];
    return `${key}=${key.endsWith(".clean") ? leave.replaceAll("%", "%%") + withItsFile(command) : leave + command}`;
  });
}

/**
 * `%f` is meant as a name, and as the agent's path it would lead a formatter to the agent's settings. But a filter that
 * leaves its input unread has opened the checkout's file, and runs again on the agent's.
 */
function withItsFile(command: string): string {
  if (!command.includes("%f")) return command;
  return [
    `output=$(mktemp) || exit; trap 'rm -f "$output"' EXIT`,
    `(${command}\n) > "$output"; status=$?`,
    `if [ $(wc -c) -eq 0 ]; then cat "$output"; exit $status; fi`,
    `(${command.replaceAll("%f", () => '"$files"/%f')}\n)`,
  ].join("\n");
}
