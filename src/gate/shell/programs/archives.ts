import { fill, read, remove, write } from "../effects.ts";
import { Options } from "../options.ts";
import type { Call, Program, Table } from "../program.ts";

const UNPACKS = "writes files that only the archive names";
const TAR_VALUES = "-f --file -C --directory --exclude -T --files-from -X --strip-components";
const TAR_PLAIN = `${TAR_VALUES} -c --create -t --list -x --extract -O --to-stdout -v --verbose -z --gzip -j -J -a -p --wildcards`;

export const ARCHIVES: Table = {
  tar: { raw: true, follow: tar },
  unzip: { values: "-d", follow: unzip },
  zipinfo: {},
  "gzip gunzip": compressor(".gz"),
  "bzip2 bunzip2": compressor(".bz2"),
  "xz unxz": compressor(".xz"),
};

function tar({ args: [first = "", ...rest], shell, opaque }: Call): undefined {
  // The old style, `tar czf out.tgz`, has no dash, and its values follow the whole cluster.
  const words = first.startsWith("-") ? [first] : /^[a-zA-Z]+$/.test(first) ? [`-${first.replace("f", "")}`] : ["--?"];
  if (!first.startsWith("-") && first.includes("f")) words.push("-f");
  const options = new Options([...words, ...rest], { values: TAR_VALUES });
  const archive = options.last("-f --file") ?? "-";
  if (options.uncertain || !options.hasOnly(TAR_PLAIN) || archive.includes(":"))
    opaque("has options that are not followed");
  if (options.has("-x --extract") && !options.has("-O --to-stdout")) {
    opaque(UNPACKS);
    for (const folder of options.values("-C --directory").slice(0, 1)) fill(shell, folder);
  }
  if (!options.has("-c --create")) read(shell, archive);
  else if (archive !== "-") write(shell, archive);
}

function unzip({ options, shell, opaque }: Call): undefined {
  const onlyLooks = options.has("-l -p -t -v -Z");
  if (!onlyLooks || !options.hasOnly("-l -p -t -v -Z -q")) opaque(UNPACKS);
  if (!onlyLooks) for (const folder of options.values("-d")) fill(shell, folder);
}

function compressor(suffix: string): Program {
  return {
    opaque: "-r --recursive -S --suffix -N --name --files --files0 -F --format",
    follow({ name, options, operands, shell, opaque }) {
      const unpacks = name.includes("un") || options.has("-d --decompress --uncompress");
      for (const path of operands.filter((word) => word !== "-")) {
        read(shell, path);
        if (options.has("-c --stdout -l --list -t --test")) continue;
        if (unpacks && !path.endsWith(suffix)) opaque(UNPACKS);
        else write(shell, unpacks ? path.slice(0, -suffix.length) : path + suffix, { replaces: true });
        if (!options.has("-k --keep")) remove(shell, path, "never");
      }
      return undefined;
    },
  };
}
