import { OPAQUE, type Program, type Table } from "../program.ts";

const RUFF: Program = {
  operands: "read",
  values: "--config --select --ignore --extend-select --line-length --exclude --output-format --target-version",
};
const BIOME: Program = {
  operands: "read",
  values: "--config-path --reporter",
  edits: "--write --fix --apply --apply-unsafe",
  writes: "--reporter-file",
};

/** Formatters and linters. A cache of their own does not count as a write. */
export const FORMATTERS: Table = {
  prettier: {
    operands: "read",
    values: "--config --ignore-path --parser --log-level --tab-width --print-width --trailing-comma --stdin-filepath",
    edits: "-w --write",
    opaque: "--plugin --cache-location",
    queries: "-v",
  },
  biome: { subcommands: { "check format lint ci": BIOME, version: {} } },
  // ESLint's configuration is a program.
  eslint: {
    operands: "read",
    values: "-c --config --ext -f --format --rule --max-warnings",
    writes: "-o --output-file",
    edits: "--fix",
    opaque: true,
    queries: "-v",
  },
  black: {
    operands: "read",
    values: "-l --line-length -t --target-version --config --exclude --include",
    edits: true,
    unless: "--check --diff",
  },
  isort: {
    operands: "read",
    values: "--profile -l --line-length --settings-path --skip",
    edits: true,
    unless: "-c --check-only --diff",
  },
  ruff: {
    subcommands: {
      format: { ...RUFF, edits: true, unless: "--check --diff" },
      check: { ...RUFF, writes: "-o --output-file", edits: "--fix --fix-only --add-noqa", unless: "--diff" },
      "version rule linter config": {},
      clean: OPAQUE,
    },
  },
  "flake8 pyflakes pycodestyle": { operands: "read", writes: "--output-file" },
  "dos2unix unix2dos": { edits: true, unless: "-i --info -n --newfile", opaque: "-n --newfile" },
  shellcheck: { operands: "read" },
  "gofmt goimports gofumpt": {
    operands: "read",
    wholeWords: true,
    values: "-r -local",
    writes: "-cpuprofile --cpuprofile",
    edits: "-w --w",
  },
  shfmt: { operands: "read", wholeWords: true, values: "-i -ln", edits: "-w --write" },
  "clang-format": {
    operands: "read",
    wholeWords: true,
    values: "-style --style",
    edits: "-i --i",
    unless: "-n --dry-run",
  },
  // It also formats the modules that a file declares.
  rustfmt: {
    operands: "read",
    values: "--edition --config --config-path --emit",
    edits: true,
    unless: "--check",
    opaque: "--print-config",
    follow: ({ options, opaque }) =>
      options.has("--check") ? undefined : opaque("picks the files that it changes as it runs"),
  },
};
