import { baseName } from "../../../documents/path-scope.ts";
import { isListed, Options } from "../options.ts";
import { type Call, PUBLISH, PUBLISHES, RUNS, RUNS_CODE, type Table } from "../program.ts";
import type { Outcome } from "../unknown.ts";
import { editsManifest } from "./manifests.ts";

/** With `python -m`, these are the programs of the same name. */
const MODULES = "json.tool pip black isort ruff flake8 twine uv poetry pdm hatch flit maturin mkdocs";
const PIP: Table = { "list show freeze check": { opaque: "--log --log-file --local-log --python --cache-dir" } };
const PROJECT_TOOL: Table = { "publish upload": PUBLISH, run: RUNS };
const EDITS_PROJECT = editsManifest("pyproject.toml", "add remove", "-d -D -G --dev --group --optional");

/** Python and its package managers. They run the project's code, so only their queries are reads. */
export const PYTHON: Table = {
  python: { queries: "-V -VV -h", raw: true, follow: runPython },
  "setup.py": { inProject: true, loadsProject: true, raw: true, follow: runSetup },
  "json.tool": { operands: "convert", values: "--indent" },
  pip: { queries: "-V -h", opaque: "--log --python", subcommands: PIP },
  uv: {
    queries: "-V",
    folder: "--directory",
    follow: EDITS_PROJECT,
    subcommands: {
      publish: PUBLISH,
      run: { ...RUNS, values: "--with -p --python --project --extra --group" },
      pip: { subcommands: PIP },
    },
  },
  uvx: { ...RUNS, values: "--from --with -p --python" },
  "poetry pdm": { subcommands: PROJECT_TOOL, follow: EDITS_PROJECT },
  "hatch flit pipenv pipx maturin": { subcommands: PROJECT_TOOL },
  "twine anaconda": { subcommands: { upload: PUBLISH } },
  mkdocs: { subcommands: { "gh-deploy": PUBLISH } },
};

function runPython({ args, shell, run, opaque }: Call): Outcome | undefined {
  const options = new Options(args, { values: "-W -X", ordered: true }, "-m -c");
  const [script = "", ...rest] = options.operands;
  const module = options.last("-m") ?? "";
  if (options.uncertain || !options.hasOnly("-m -u -B -I -s") || !isListed(module, MODULES)) opaque(RUNS_CODE);
  if (isListed(module, MODULES)) return run([module, ...options.operands], shell.fork());
  return !options.has("-m -c") && baseName(script) === "setup.py" ? run([script, ...rest], shell.fork()) : undefined;
}

function runSetup({ args, irreversible }: Call): undefined {
  const isTrial = args.some((word) => isListed(word, "-n --dry-run -h --help"));
  if (!isTrial && args.some((word) => isListed(word, "upload upload_docs register"))) irreversible(PUBLISHES);
}
