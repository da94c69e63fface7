/** The real uv and the real Python, with tiny wheels in place of the backend and its packages. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { strToU8, zipSync } from "fflate";
import { readBundle } from "../../extension/environment/bundle";
import { Environments, pythonIn } from "../../extension/environment/environments";
import { install, pythonRequest } from "../../extension/environment/install";

const DAY = 24 * 60 * 60 * 1000;
const CHECKOUT_PYTHON = pythonIn(resolve(".venv"));
const BASE_PYTHON = evaluate(CHECKOUT_PYTHON, "import sys; print(sys._base_executable)");
const UV = join(dirname(CHECKOUT_PYTHON), process.platform === "win32" ? "uv.exe" : "uv");

test("a first start builds an environment, and the next finds it", async (t) => {
  const { environments, build } = await extension(scratch(t));
  assert.equal(await environments.find(), undefined);
  const python = await build();
  assert.equal(evaluate(python, "import ai_lsp, part; print(ai_lsp.V, part.V)"), "1 1");
  assert.equal(await environments.find(), python);
});

test("two windows that start at once both get a working environment", async (t) => {
  const { environments, build } = await extension(scratch(t));
  const pythons = await Promise.all([build(), build()]);
  await environments.sweep();
  for (const python of pythons) assert.equal(evaluate(python, "import part; print(part.V)"), "1");
});

test("a cancelled start leaves nothing", async (t) => {
  const { build, folders } = await extension(scratch(t));
  const cancel = new AbortController();
  const onStep = (step: string) => step.includes("packages") && setImmediate(() => cancel.abort());
  await assert.rejects(build({ signal: cancel.signal, onStep }), { name: "AbortError" });
  assert.deepEqual(folders(), []);
});

test("what a killed start left is never used, and is swept later", async (t) => {
  const { environments, build, fill, folders } = await extension(scratch(t));
  await new Promise((killed) => {
    void environments.build((folder) =>
      fill(folder)
        .then(killed)
        .then(() => new Promise(() => {})),
    );
  });
  assert.equal(await environments.find(), undefined);

  const python = await build();
  await environments.sweep();
  assert.equal(folders().length, 2);
  await environments.sweep(Date.now() + 2 * DAY);
  assert.deepEqual(folders(), [basename(dirname(dirname(python)))]);
});

test("an update gets a new environment, and the old one stays until it is long unused", async (t) => {
  const root = scratch(t);
  const oldPython = await (await extension(root)).build();
  const { environments, build } = await extension(root, 2);
  assert.equal(await environments.find(), undefined);
  assert.equal(evaluate(await build(), "import ai_lsp; print(ai_lsp.V)"), "2");

  await environments.sweep(Date.now() + 2 * DAY);
  assert.equal(evaluate(oldPython, "import ai_lsp; print(ai_lsp.V)"), "1");
  await environments.sweep(Date.now() + 31 * DAY);
  assert.ok(!fs.existsSync(oldPython));
});

test("an environment that has lost its Python is not used", async (t) => {
  const { environments, build } = await extension(scratch(t));
  fs.rmSync(await build());
  assert.equal(await environments.find(), undefined);
});

test("a package with the wrong hash is refused, by name", async (t) => {
  const root = scratch(t);
  const { build, folders } = await extension(root);
  writeWheel(root, "part", 1, "tampered = True");
  await assert.rejects(build(), /while downloading packages.*part.*hash mismatch/is);
  assert.deepEqual(folders(), []);
});

test("a system that the engine has no wheel for gets all the rest", async (t) => {
  const root = scratch(t);
  const { build, env } = await extension(root);
  const wheels = join(root, "index", "engine");
  fs.mkdirSync(wheels, { recursive: true });
  fs.writeFileSync(
    join(wheels, "index.html"),
    '<a href="engine-1-py3-none-macosx_99_0_arm64.whl">',
  );
  const bundled = join(root, "version 1");
  fs.appendFileSync(join(bundled, "backend.txt"), `engine==1 --hash=sha256:${"0".repeat(64)}\n`);
  const options = { env: { ...env, UV_DEFAULT_INDEX: pathToFileURL(dirname(wheels)).href } };

  fs.writeFileSync(join(bundled, "engine.txt"), "another\n");
  await assert.rejects(build(options), /while downloading packages.*engine/s);
  fs.writeFileSync(join(bundled, "engine.txt"), "engine\n");
  assert.equal(evaluate(await build(options), "import part; print(part.V)"), "1");
});

test("Apple Silicon gets a Python for Arm, and Windows on Arm one for x64", () => {
  const offered = (request: string) => {
    const list = ["python", "list", "--only-downloads", "--all-platforms", "--all-arches"];
    const names = execFileSync(UV, ["--no-config", "--offline", ...list, request], {
      encoding: "utf8",
    }).match(/[a-z]+-\w+(?=-(none|gnu|musl) )/g);
    return [...new Set(names)];
  };
  assert.deepEqual(offered(pythonRequest("darwin", "arm64")), ["macos-aarch64"]);
  assert.deepEqual(offered(pythonRequest("win32", "arm64")), ["windows-x86_64"]);
});

test("a machine with no Python is told when none can be downloaded", async (t) => {
  const root = scratch(t);
  const { build, env } = await extension(root);
  const mirror = pathToFileURL(join(root, "empty mirror")).href;
  const bare = {
    ...env,
    PATH: root,
    UV_PYTHON_DOWNLOADS: "automatic",
    UV_PYTHON_INSTALL_MIRROR: mirror,
  };
  await assert.rejects(build({ env: bare }), /while preparing Python.*cpython-3/s);
});

test("the user's environment and uv settings are neither used nor changed", async (t) => {
  const root = scratch(t);
  const { build, env } = await extension(root);
  const theirs = join(root, "theirs");
  execFileSync(BASE_PYTHON, ["-m", "venv", "--without-pip", theirs]);
  const listing = () => fs.readdirSync(theirs, { recursive: true });
  const before = listing();
  fs.writeFileSync(join(root, "uv.toml"), 'required-version = "==0.0.1"\n');
  fs.writeFileSync(join(root, ".python-version"), "2.7\n");

  const active = {
    VIRTUAL_ENV: theirs,
    UV_PYTHON: pythonIn(theirs),
    UV_CONFIG_FILE: join(root, "uv.toml"),
  };
  const python = await build({ env: { ...env, ...active } });
  assert.equal(evaluate(python, "import part; print(part.V)"), "1");
  assert.deepEqual(listing(), before);
});

/** One version of the extension, installed under `root`. */
async function extension(root: string, version = 1) {
  const bundled = join(root, `version ${version}`);
  const storage = join(root, "storage");
  fs.mkdirSync(bundled);
  writeWheel(bundled, "ai_lsp", version);
  const part = writeWheel(root, "part", version);
  const hash = createHash("sha256").update(fs.readFileSync(part)).digest("hex");
  fs.writeFileSync(
    join(bundled, "backend.txt"),
    `part @ ${pathToFileURL(part)} --hash=sha256:${hash}\n`,
  );

  const bundle = { ...(await readBundle(bundled)), uv: UV };
  const environments = new Environments(storage, bundle.fingerprint);
  const env = {
    HOME: root,
    PATH: [dirname(BASE_PYTHON), process.env.PATH].join(delimiter),
    UV_PYTHON_DOWNLOADS: "never",
  };
  const defaults = { storage, env, signal: new AbortController().signal, onStep() {}, onLine() {} };
  const fill = (folder: string, changes = {}) =>
    install(bundle, folder, { ...defaults, ...changes });
  return {
    environments,
    env,
    fill,
    build: (changes = {}) => environments.build((folder) => fill(folder, changes)),
    folders: () => fs.readdirSync(join(storage, "environments")),
  };
}

function writeWheel(folder: string, name: string, version: number, source = `V = ${version}`) {
  const info = `${name}-${version}.dist-info`;
  const files = {
    [`${name}.py`]: strToU8(source),
    [`${info}/METADATA`]: strToU8(`Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`),
    [`${info}/WHEEL`]: strToU8("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
    [`${info}/RECORD`]: strToU8(
      `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
    ),
  };
  const path = join(folder, `${name}-${version}-py3-none-any.whl`);
  fs.writeFileSync(path, zipSync(files));
  return path;
}

function scratch(t: TestContext): string {
  const folder = fs.mkdtempSync(join(tmpdir(), "ai-lsp ü "));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function evaluate(python: string, code: string): string {
  return execFileSync(python, ["-I", "-c", code], { encoding: "utf8" }).trim();
}
