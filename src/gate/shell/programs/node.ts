import { findUp } from "../effects.ts";
import { type Call, OPAQUE, type Program, PUBLISH, PUBLISHES, RUNS, RUNS_CODE, type Table } from "../program.ts";
import type { Outcome } from "../unknown.ts";
import { editsManifest } from "./manifests.ts";
import { noteTargets } from "./targets.ts";

const NODE_TOOL: Program = {
  ordered: true,
  values: "-p --package -c --call",
  opaque: "-p --package -c --call",
  follow: runNodeTool,
};
const SCRIPT: Program = { ordered: true, follow: noteScript };
const NODE_PACKAGES: Table = {
  "publish unpublish deprecate": PUBLISH,
  "dist-tag owner access tag": { subcommands: { "ls list": {}, "*": PUBLISH } },
  "run run-script": SCRIPT,
  "exec x dlx": NODE_TOOL,
  config: { subcommands: { "get list ls": {} } },
};
const NODE_MANAGER: Program = {
  values: "--registry -w --workspace -F --filter --loglevel",
  folder: "--prefix -C --dir --cwd",
  queries: "-v -h",
  follow: editsManifest(
    "package.json",
    "add install i remove rm uninstall version pkg:set pkg:delete",
    "-D -E -S -O --save --save-dev --save-exact --save-optional --save-peer --dev --exact --no-git-tag-version --json",
  ),
};

/** Node and its package managers. They run the project's code, so only their queries are reads. */
export const NODE: Table = {
  npm: {
    ...NODE_MANAGER,
    subcommands: {
      ...NODE_PACKAGES,
      "ls list ll view info show outdated explain why root prefix help whoami search query": {},
      pkg: { subcommands: { get: {} } },
      // With no script, it lists them.
      "run run-script": { ordered: true, follow: (call) => (call.args.length > 0 ? noteScript(call) : undefined) },
    },
  },
  pnpm: {
    ...NODE_MANAGER,
    values: "--registry -F --filter",
    subcommands: { ...NODE_PACKAGES, "ls list why outdated root": {}, deploy: OPAQUE, "*": SCRIPT },
  },
  yarn: {
    ...NODE_MANAGER,
    subcommands: {
      ...NODE_PACKAGES,
      "list why info": {},
      npm: { subcommands: NODE_PACKAGES },
      workspace: { skip: 1, follow: noteScript },
      workspaces: {
        subcommands: {
          "list info": {},
          "run foreach": { values: "--from --include --exclude -j --jobs", follow: noteScript },
        },
      },
      "*": SCRIPT,
    },
  },
  bun: {
    ...NODE_MANAGER,
    opaque: "-e --eval -p --print -r --preload",
    subcommands: { ...NODE_PACKAGES, pm: { subcommands: { ls: {} } }, "*": SCRIPT },
  },
  "npx bunx pnpx": NODE_TOOL,
  "lerna changeset deno vsce ovsx jsr": { subcommands: { publish: PUBLISH, "*": OPAQUE } },
  "semantic-release release-it": PUBLISH,
  "gh-pages": { irreversible: PUBLISHES, unless: "-n --no-push" },
  node: { ordered: true, queries: "-v -h", follow: checkSyntax },
  "tsc tsgo": { opaque: true, queries: "-v" },
  corepack: RUNS,
};

function noteScript(call: Call): undefined {
  const [name = "", ...rest] = call.operands.slice(/^(run|npm)$/.test(call.operands[0] ?? "") ? 1 : 0);
  call.opaque(RUNS_CODE);
  if (!rest.includes("--dry-run")) noteTargets({ ...call, operands: [name] }, "release");
}

function runNodeTool({ operands: [tool = "", ...args], shell, run, opaque }: Call): Outcome {
  const name = tool.replace(/^@biomejs\/|(?<=.)@.*/g, "");
  if (name !== tool.replace("@biomejs/", "") || !findUp(shell, `node_modules/.bin/${name}`))
    opaque("may install a package");
  return run([name, ...args], shell.fork());
}

function checkSyntax({ options, opaque }: Call): undefined {
  return options.has("-c --check") && options.hasOnly("-c --check") ? undefined : opaque(RUNS_CODE);
}
