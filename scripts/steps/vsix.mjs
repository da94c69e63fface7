/** Builds the VSIX for a platform. Call `setUp` first. */

import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { thirdPartyNotices } from "./notices.mjs";
import { ROOT, StepError } from "./run.mjs";
import { uv, venvProgram, withUvRequirement } from "./setup.mjs";

/** The editor's name for each platform, and uv's. */
export const TARGETS = {
  "linux-x64": "x86_64-manylinux_2_28",
  "linux-arm64": "aarch64-manylinux_2_28",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
  "win32-x64": "x86_64-pc-windows-msvc",
  "win32-arm64": "aarch64-pc-windows-msvc",
};

export const THIS_TARGET = `${process.platform}-${process.arch}`;

const MAX_MEGABYTES = 60;
const COPIED = ["README.md", "LICENSE", "media"];

export function vsixPath(target) {
  const { name, version } = readManifest();
  return join(ROOT, "dist", `${name}-${version}-${target}.vsix`);
}

export async function buildVsix(target) {
  if (!Object.hasOwn(TARGETS, target)) {
    throw new StepError(
      `There is no package for ${target}, only for ${Object.keys(TARGETS).join(", ")}.`,
    );
  }
  const scratch = mkdtempSync(join(tmpdir(), "ai-lsp-vsix-"));
  const stage = join(scratch, "extension");
  try {
    for (const name of COPIED) cpSync(join(ROOT, name), join(stage, name), { recursive: true });
    const bundledFiles = await stageExtension(stage);
    stageBackend(join(stage, "bundled"));
    stageNpm(join(stage, "bundled/npm"));
    const uvFolder = stageUv(target, join(scratch, "uv"), join(stage, "bundled"));
    writeFileSync(
      join(stage, "THIRD-PARTY-NOTICES.txt"),
      thirdPartyNotices(bundledFiles, uvFolder),
    );
    return await pack(stage, target);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function readManifest() {
  return JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
}

/** Returns the source files that went into the bundles. */
async function stageExtension(stage) {
  const { scripts: _scripts, devDependencies: _tools, ...manifest } = readManifest();
  // The stores resolve the README's relative links against the repository that releases it.
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
  if (repository) manifest.repository = `${server}/${repository}`;
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
  writeFileSync(join(stage, ".vscodeignore"), "bundled/.gitignore\n");

  return [
    ...(await bundle("extension/extension.ts", stage, "./client")),
    ...(await bundle("extension/client.ts", stage)),
  ];
}

async function bundle(entry, stage, ...leftOut) {
  const { build } = await import("esbuild");
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outdir: join(stage, "dist"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode", ...leftOut],
    // The editor provides `vscode` only to `require`.
    supported: { "dynamic-import": false },
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function stageBackend(bundled) {
  uv("build", "--wheel", "--python", venvProgram("python"), "--out-dir", bundled);
  for (const name of ["backend.txt", "engine.txt"]) {
    cpSync(join(ROOT, "requirements", name), join(bundled, name));
  }
}

function stageNpm(destination) {
  const npm = join(ROOT, "node_modules/npm");
  const filter = (path) => !["docs", "man"].includes(relative(npm, path));
  cpSync(npm, destination, { recursive: true, dereference: true, filter });
}

/** Returns the folder with uv's licences and its list of components. */
function stageUv(target, download, bundled) {
  withUvRequirement((file) =>
    uv(
      ...["pip", "install", "--python", venvProgram("python"), "--target", download],
      ...["--python-platform", TARGETS[target], "--no-build", "--require-hashes", "-r", file],
    ),
  );
  const name = target.startsWith("win32") ? "uv.exe" : "uv";
  cpSync(join(download, "bin", name), join(bundled, name));
  chmodSync(join(bundled, name), 0o755);
  return join(
    download,
    readdirSync(download).find((entry) => entry.endsWith(".dist-info")),
  );
}

async function pack(stage, target) {
  const { createVSIX } = await import("@vscode/vsce");
  const packagePath = vsixPath(target);
  mkdirSync(join(ROOT, "dist"), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: Boolean(process.env.GITHUB_REPOSITORY),
  });
  const megabytes = statSync(packagePath).size / 1e6;
  if (megabytes > MAX_MEGABYTES) {
    throw new StepError(
      `${packagePath} has ${megabytes.toFixed(1)} MB; the limit is ${MAX_MEGABYTES}.`,
    );
  }
  return packagePath;
}
