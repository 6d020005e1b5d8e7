import { isListed } from "../options.ts";
import { LOADS_PROJECT, OPAQUE, type Program, PUBLISH, PUBLISHES, RUNS, RUNS_CODE, type Table } from "../program.ts";
import { editsManifest } from "./manifests.ts";

/** With these, a query runs other code or may rewrite go.mod. Go takes each with one dash or two. */
const GO_BUILDING = "-mod -modfile -toolexec -export -compiled -http".replace(/\S+/g, "$& -$&");

/** Other languages and package managers. They run the project's code, so only their queries are reads. */
export const TOOLCHAINS: Table = {
  goreleaser: { subcommands: { release: { irreversible: PUBLISHES, unless: "--snapshot" } } },
  cargo: {
    queries: "-V version --list",
    follow: editsManifest(
      "Cargo.toml",
      "add remove rm",
      "-F --features --no-default-features --dev --build --optional",
    ),
    subcommands: {
      "publish yank owner": { ...PUBLISH, unless: "-n --dry-run" },
      release: { irreversible: PUBLISHES, when: "-x --execute" },
      fmt: { raw: true, follow: readsWith("--check", "-- --all -q --quiet -v --verbose") },
      // To resolve dependencies it may write Cargo.lock.
      metadata: { raw: true, follow: readsWith("--no-deps", "--format-version 1 --format-version=1 --offline -q") },
      "add bench build check clippy doc install run test tree update": OPAQUE,
      "*": OPAQUE,
    },
  },
  go: {
    wholeWords: true,
    folder: "-C",
    follow: editsManifest("go.mod", "get mod:edit", "-u -t -go -module -require -droprequire -replace -dropreplace"),
    subcommands: {
      "version help": {},
      "list doc": { wholeWords: true, opaque: GO_BUILDING },
      env: { wholeWords: true, opaque: "-w -u --w --u" },
    },
  },
  gem: { queries: "-v", subcommands: { "push yank": PUBLISH, list: {} } },
  bundle: { queries: "-v", subcommands: { exec: RUNS } },
  dotnet: { queries: "--info", subcommands: { nuget: { subcommands: { "push delete": PUBLISH } } } },
  nuget: { subcommands: { "push delete": PUBLISH } },
  "dart flutter": { subcommands: { pub: { subcommands: { publish: { ...PUBLISH, unless: "-n --dry-run" } } } } },
  mix: { subcommands: { "hex.publish": PUBLISH, "*": OPAQUE } },
  pod: { subcommands: { "trunk repo": { subcommands: { "push delete": PUBLISH } } } },
  "cabal conan": { subcommands: { upload: PUBLISH } },
  "java javac": { opaque: true, queries: "-version" },
  "ruby php gcc g++ cc clang": { opaque: true, queries: "-v" },
  rustc: { opaque: true, queries: "-V -vV -Vv" },
  rustup: {
    queries: "-V",
    subcommands: { "show which": {}, "toolchain target component": { subcommands: { list: {} } } },
  },
  "cmake ninja mypy jest vitest conda brew sqlite3 psql codex": OPAQUE,
  // Through conftest.py, an init-hook, toxfile.py and .mocharc.js.
  "pytest pylint tox mocha": LOADS_PROJECT,
  "apt apt-cache": { opaque: "-o --option -c --config-file", subcommands: { "list show search policy": {} } },
};

/** A read when it is given `flag`, and nothing else but words of `harmless`. */
function readsWith(flag: string, harmless: string): Program["follow"] {
  return ({ args, opaque }) =>
    args.includes(flag) && args.every((word) => word === flag || isListed(word, harmless))
      ? undefined
      : opaque(RUNS_CODE);
}
