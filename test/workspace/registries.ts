// Registries on this machine with two packages each: `old`, which the user has cached, and `fresh`, which they have not.
import { afterAll } from "bun:test";
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Scene, writeFiles } from "../support/scene.ts";

const PACKAGES = ["old", "fresh"];
const published = new Map<string, string | Buffer>();
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch(request) {
    const body = published.get(request.url);
    return new Response(body, { status: body ? 200 : 404 });
  },
});
afterAll(() => server.stop(true));

/** Unlike `scene.run`, it leaves this process free to serve. */
export async function asUser(scene: Scene, script: string) {
  const child = Bun.spawn(["sh", "-ec", `exec 2>&1; ${script}`], { cwd: scene.root, env: scene.env });
  const output = await child.stdout.text();
  if ((await child.exited) !== 0) throw new Error(output);
}

function archive(scene: Scene, pack: string, files: Record<string, string>) {
  const folder = join(scene.folder, "packing");
  writeFiles(join(folder, "in"), files);
  scene.run("sh", "-ec", `cd ${folder}/in; ${pack}`);
  const bytes = readFileSync(join(folder, "out"));
  rmSync(folder, { recursive: true });
  return bytes;
}

const tarball = (scene: Scene, files: Record<string, string>) => archive(scene, "tar -czf ../out *", files);

/** Each of these sets a scene up to use its registry, and gives a function that takes `old` off it. */
export function npmRegistry(scene: Scene) {
  const url = `${server.url}${crypto.randomUUID()}/`;
  for (const name of PACKAGES) {
    const manifest = { name, version: "1.0.0" };
    const bytes = tarball(scene, { "package/package.json": JSON.stringify(manifest), "package/index.js": "" });
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${url}${name}/-/${name}-1.0.0.tgz`, integrity } } };
    published.set(url + name, JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
    published.set(versions["1.0.0"].dist.tarball, bytes);
  }
  // As root, yarn 1 would otherwise keep its cache outside the home folder, where scenes would share it.
  scene.env.XDG_CACHE_HOME = join(scene.home, "caches");
  writeFiles(scene.home, {
    ".npmrc": `registry=${url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    ".yarnrc": `registry "${url}"\ndisable-self-update-check true\n`,
  });
  return () => published.delete(`${url}old/-/old-1.0.0.tgz`);
}

export function goProxy(scene: Scene) {
  const proxy = join(scene.folder, "proxy");
  for (const name of PACKAGES) {
    const module = `example.test/Owner/${name}`;
    const files = { "go.mod": `module ${module}\n`, "a.go": `package ${name}\n` };
    const zip = `git init -q; git add .; git archive --format=zip --prefix=${module}@v1.0.0/ -o ../out $(git write-tree)`;
    writeFiles(join(proxy, `example.test/!owner/${name}/@v`), {
      list: "v1.0.0\n",
      "v1.0.0.info": '{"Version": "v1.0.0"}',
      "v1.0.0.mod": files["go.mod"],
      "v1.0.0.zip": archive(scene, zip, files),
    });
  }
  Object.assign(scene.env, { GOPROXY: `file://${proxy}`, GOSUMDB: "off", CGO_ENABLED: "0" });
  return () => rmSync(join(proxy, "example.test/!owner/old"), { recursive: true });
}

export const crate = (name: string) => ({
  "Cargo.toml": `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`,
  "src/lib.rs": "",
});

export function cargoRegistry(scene: Scene) {
  // A scene has a home folder of its own, and rustup keeps its toolchains in the real one.
  scene.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const url = `${server.url}${crypto.randomUUID()}/`;
  const index = { "config.json": JSON.stringify({ dl: `${url}{crate}.crate` }) };
  for (const name of PACKAGES) {
    const files = Object.entries(crate(name)).map(([path, text]) => [`${name}-1.0.0/${path}`, text]);
    const bytes = tarball(scene, Object.fromEntries(files));
    const cksum = createHash("sha256").update(bytes).digest("hex");
    published.set(`${url}${name}.crate`, bytes);
    const entry = JSON.stringify({ name, vers: "1.0.0", deps: [], features: {}, cksum });
    index[name === "old" ? "3/o/old" : "fr/es/fresh"] = `${entry}\n`;
  }
  for (const [path, text] of Object.entries(index)) published.set(url + path, text);
  // Before 1.68, an index is a git repository.
  const isSparse = Bun.semver.satisfies(scene.run("cargo", "--version").split(" ")[1], ">=1.68");
  const registry = isSparse ? `sparse+${url}` : gitRepository(scene, "index", index);
  writeFiles(scene.home, {
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "local"\n[source.local]\nregistry = "${registry}"\n`,
  });
  return () => published.delete(`${url}old.crate`);
}

export function gitRepository(scene: Scene, name: string, files: Record<string, string>) {
  const folder = join(scene.folder, name);
  writeFiles(folder, files);
  scene.run("sh", "-ec", `cd ${folder}; git init -q -b master; git add .; git commit -qm Publish`);
  return `file://${folder}`;
}
