// A script or a target is opaque, but one with certain names says what it does.
import { type Call, DEPLOYS, type Program, PUBLISHES, type Table } from "../program.ts";

/** Such as `deploy`, `deploy-prod`, `publish:npm` and Gradle's `:app:publishPlugins`. */
const SHIPS = /^(?:(?::[\w-]+)*:)?(deploy|publish)(?:[:_A-Z-][\w:-]*)?$/;
const ONLY_TRIES = /[:_-](?:check|lint|validate|plan|dry[\w-]*)$|Local$/;
const BY_NAME: Program = { opaque: true, follow: noteTargets };
const MAKES: Program = { ...BY_NAME, values: "-C -f -j" };
const BUILDS_JAVA: Program = {
  ...BY_NAME,
  inProject: true,
  wholeWords: true,
  values: "-f -pl -P -p -x --exclude-task --tests",
};
const MAVEN: Program = { ...BUILDS_JAVA, follow: (call) => noteTargets(call, "release:perform") };

/** Where `-v` is no query it means verbose, and runs the default target. */
export const TARGETS: Table = {
  "make gmake": { ...MAKES, queries: "-v" },
  just: { ...MAKES, queries: "-V" },
  task: MAKES,
  // Bundler gives every gem this task.
  rake: { ...MAKES, queries: "-V", follow: (call) => noteTargets(call, "release") },
  mvn: { ...MAVEN, queries: "-v" },
  gradle: { ...BUILDS_JAVA, queries: "-v" },
  // A wrapper is the project's own script, and sbt may load the build to learn its version.
  mvnw: { ...MAVEN, loadsProject: true },
  "gradlew sbt": { ...BUILDS_JAVA, loadsProject: true },
};

/** `release` is a name that ships with this tool alone. For make it is mostly an optimised build. */
export function noteTargets({ operands, options, irreversible }: Call, release?: string): undefined {
  if (options.enables("-n --dry-run")) return;
  for (const name of operands) {
    const kind = name === release ? "publish" : !ONLY_TRIES.test(name) && name.match(SHIPS)?.[1];
    if (kind) irreversible(`runs \`${name}\`, which by its name ${kind === "deploy" ? DEPLOYS : PUBLISHES}`);
  }
}
