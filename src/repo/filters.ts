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
  const leave = `cd ${shellLine([root])} || exit; export GIT_WORK_TREE="$PWD"; `;
  return [...lastOfEach].flatMap(([key, command]) =>
    !command || STAYS.test(command)
      ? []
      : `${key}=${key.endsWith(".clean") ? leave.replaceAll("%", "%%") : leave}${command}`,
  );
}
