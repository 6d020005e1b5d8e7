import { fill } from "../effects.ts";
import { type Call, DEPLOYS, OPAQUE, type Program, PUBLISH, PUBLISHES, RUNS_CODE, type Table } from "../program.ts";

const DEPLOY: Program = { irreversible: DEPLOYS, unless: "--dry-run" };
const ON_GITHUB = "changes something on GitHub";
const GITHUB_TOPIC: Program = {
  values: "-R --repo",
  subcommands: {
    " list ls view status diff checks watch get": { opaque: "-w --web" },
    "checkout clone download set-default": OPAQUE,
    "*": { irreversible: ON_GITHUB },
  },
};
const IMAGES: Table = {
  push: PUBLISH,
  "build bake": { irreversible: PUBLISHES, when: "--push" },
  "ps ls images inspect logs version info history": {},
};
const HOSTING: Program = { subcommands: { "deploy destroy publish remove delete": DEPLOY } };
const CLUSTER = "-n --namespace --context --kube-context --kubeconfig --cluster";
const CLOUD_VERB = /^(deploy|publish|create|delete|update|put|terminate|remove|destroy)(-|$)/;

/** Clients of other machines. */
export const SERVICES: Table = {
  gh: {
    values: "-R --repo",
    subcommands: {
      "pr issue release repo run workflow gist label secret variable cache": GITHUB_TOPIC,
      "search status version": { opaque: "-w --web" },
      auth: { subcommands: { status: { opaque: "-t --show-token" } } },
      api: { values: "-X --method -f --raw-field -F --field -H --header -q --jq --input", follow: callApi },
    },
  },
  "docker podman docker-compose": {
    values: "-H --host -c --context --config -f --file",
    queries: "-v",
    subcommands: {
      ...IMAGES,
      "image container compose buildx manifest": { values: "-f --file -p --project-name", subcommands: IMAGES },
      stack: { subcommands: { "deploy rm": DEPLOY } },
    },
  },
  "kubectl oc": {
    values: CLUSTER,
    subcommands: {
      "get describe logs version explain top api-resources": { opaque: "--kubeconfig --profile --cache-dir" },
      "apply create delete replace patch edit scale set label annotate drain cordon uncordon taint expose run": DEPLOY,
      rollout: { subcommands: { "status history": {}, "*": DEPLOY } },
    },
    opaque: "--kubeconfig --profile --cache-dir",
  },
  helm: {
    values: CLUSTER,
    subcommands: { "install upgrade uninstall delete rollback": DEPLOY, push: PUBLISH, "list ls status version": {} },
  },
  "terraform tofu terragrunt": {
    wholeWords: true,
    queries: "version -version -v",
    subcommands: {
      "apply destroy import taint force-unlock": DEPLOY,
      state: { subcommands: { "rm mv push": DEPLOY } },
    },
  },
  pulumi: { subcommands: { "up update destroy": DEPLOY } },
  "cdk sam fly flyctl netlify firebase wrangler": HOSTING,
  "serverless sls": { ...HOSTING, loadsProject: true },
  vercel: { subcommands: { " deploy promote rollback remove rm": DEPLOY } },
  "ansible-playbook": { irreversible: DEPLOYS, unless: "--check --syntax-check --list-tasks" },
  "aws gcloud az gsutil": { opaque: true, follow: callCloud },
  curl: {
    opaque: true,
    values: "-H --header -d --data -X --request -u -A -w -m -F",
    writes: "-o --output -D --dump-header",
  },
  wget: { opaque: true, writes: "-O --output-document -o --output-file" },
  hg: { subcommands: { push: PUBLISH } },
  svn: { subcommands: { "commit ci": PUBLISH } },
  "ssh scp": OPAQUE,
  rsync: { opaque: true, values: "--exclude --include", follow: synchronise },
};

function callApi({ options, operands, irreversible, opaque }: Call): undefined {
  const fields = "-f --raw-field -F --field --input";
  const method = options.last("-X --method") ?? (options.has(fields) ? "POST" : "GET");
  if (/^(GET|HEAD)$/i.test(method)) return;
  const isQuery = operands[0] === "graphql" && !options.values(fields).some((field) => /\bmutation\b/.test(field));
  return isQuery ? opaque(RUNS_CODE) : irreversible(ON_GITHUB);
}

function synchronise({ options, operands, shell }: Call): undefined {
  const destination = operands.at(-1) ?? "";
  const isPlain = options.hasOnly("-a -r -v -z -h -q -u --archive --recursive --delete --exclude --include --progress");
  if (isPlain && operands.length > 1 && /^[^:]+\/$/.test(destination)) fill(shell, destination.slice(0, -1));
}

function callCloud({ operands, options, irreversible }: Call): undefined {
  const isRemote = (word = ""): boolean => /^(s3|gs):\/\//.test(word);
  const changesBucket = operands.some((word) => /^(cp|mv|sync|rsync|rm|rb)$/.test(word)) && isRemote(operands.at(-1));
  const changes = changesBucket || operands.slice(0, 4).some((word) => CLOUD_VERB.test(word));
  if (changes && !options.enables("--dry-run --dryrun")) irreversible(DEPLOYS);
}
