import { kindOf, write } from "../effects.ts";
import type { Call, Table } from "../program.ts";

const CONTEXT = "-A -B -C -m -e --regexp --after-context --before-context --context --max-count";
const COUNTING = "--by-file --quiet --json --csv --md --exclude-dir --exclude-ext --include-lang --include-ext";

/** Programs that only look, unless one of the listed options says otherwise. */
export const READERS: Table = {
  "whoami id groups uname arch nproc uptime free df ps pgrep lsof printenv locale tty getconf getent lscpu sw_vers": {},
  "netstat pidof pstree vmstat lsblk lsb_release who w tokei": {},
  ss: { opaque: "-K --kill -D --diag" },
  "sleep yes tr expr factor cal whereis readlink": {},
  which: { prints: "names" },
  seq: { prints: "number" },
  date: { values: "-d --date -f --file -r --reference", attached: "-I", opaque: "-s --set" },
  hostname: { opaque: "-F --file -b --boot", subcommands: { "": {} } },
  ls: { values: "-I --ignore -w --width", prints: "names" },
  "du stat": {},
  "head tail": { operands: "read", values: "-n --lines -c --bytes", prints: "input" },
  wc: { operands: "read", prints: "number" },
  "tac rev strings od hexdump cmp comm join paste column fold fmt expand unexpand pr zcat bzcat xzcat": {
    operands: "read",
  },
  "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum md5 readelf size": {
    operands: "read",
  },
  nl: { operands: "read", values: "-b -d -f -h -i -l -n -s -v -w" },
  cut: { operands: "read", values: "-b -c -d -f" },
  diff: { operands: "read", values: "-x --exclude -I -U -C -W --label" },
  "base64 base32": { operands: "read", values: "-w --wrap", writes: "-o --output" },
  iconv: { operands: "read", values: "-f -t", writes: "-o --output" },
  file: { operands: "read", opaque: "-C --compile" },
  "less more": { operands: "read", writes: "-o -O --log-file --LOG-FILE" },
  "bat batcat": { operands: "read", values: "-l --language -r --line-range", opaque: "--pager --generate-config-file" },
  tree: { values: "-L -I -P", writes: "-o", opaque: "-R" },
  sort: {
    operands: "read",
    values: "-k --key -t --field-separator -S --buffer-size -T --temporary-directory",
    writes: "-o --output",
    opaque: "--compress-program",
    prints: "input",
  },
  shuf: { operands: "read", values: "-n -i", writes: "-o --output", prints: "input" },
  uniq: { operands: "convert", values: "-f --skip-fields -s --skip-chars -w --check-chars", prints: "input" },
  xxd: { operands: "convert", values: "-c -cols -g -l -len -s -seek -o -n", wholeWords: true },
  "grep egrep fgrep": {
    operands: "search",
    values: `${CONTEXT} -d -D --include --exclude --exclude-dir`,
    reads: "-f --file",
    prints: "input",
    listsWith: "-l -L --files-with-matches --files-without-match",
  },
  rg: {
    operands: "search",
    values: `${CONTEXT} -g --glob --iglob -t --type -T --type-not -r --replace -M -j -d --max-depth --sort --color`,
    reads: "-f --file",
    opaque: "--pre --hostname-bin",
    prints: "input",
    listsWith: "-l --files --files-with-matches --files-without-match",
  },
  "fd fdfind": {
    values: "-e --extension -t --type -E --exclude -d --max-depth",
    opaque: "-x --exec -X --exec-batch",
    prints: "names",
  },
  jq: { operands: "search", values: "--indent" },
  yq: { operands: "search", opaque: "-i --inplace --in-place -s --split-exp --split-exp-file", follow: editFirstFile },
  // Many of its options write a file or run a program.
  cloc: {
    wholeWords: true,
    follow: ({ options, opaque }) =>
      options.hasOnly(COUNTING) ? undefined : opaque("has options that are not followed"),
  },
};

/** Two programs have the name yq, and the first file is the one that both of them edit. */
function editFirstFile({ options, operands, shell }: Call): undefined {
  const file = options.has("-i --inplace --in-place") && operands.find((path) => kindOf(shell, path) === "file");
  if (file) write(shell, file);
}
