/** Makes .venv and node_modules match the lock files. Does nothing when they already do. */

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram, heading, ROOT, run, StepError, WINDOWS, withScratchFolder } from "./run.mjs";

const PYTHONS = [
  ["python3"],
  ["python"],
  ["py", "-3"],
  ["python3.14"],
  ["python3.13"],
  ["python3.12"],
  ["python3.11"],
];
const WINDOWS_PYTHON = "cpython->=3.11,<3.16-windows-x86_64";
const UV_OPTIONS = ["--quiet", "--system-certs"];
export const LOCKS = ["requirements/backend.txt", "requirements/dev.txt"];

export function setUp() {
  unlessCurrent(".venv", [...LOCKS, "pyproject.toml"], installPythonPackages);
  unlessCurrent("node_modules", ["package-lock.json"], installNodePackages);
}

export function venvProgram(name, environment = join(ROOT, ".venv")) {
  return join(environment, WINDOWS ? `Scripts/${name}.exe` : `bin/${name}`);
}

export function uv(...args) {
  run(venvProgram("uv"), [...UV_OPTIONS, ...args]);
}

/** Calls `use` with a requirements file that holds only uv, with its pinned version and hashes. */
export function withUvRequirement(use) {
  const lock = readFileSync(join(ROOT, "requirements/dev.txt"), "utf8");
  withScratchFolder((folder) => {
    writeFileSync(join(folder, "uv.txt"), /^uv==(.*\\\r?\n)*.*/m.exec(lock)[0]);
    use(join(folder, "uv.txt"));
  });
}

function unlessCurrent(folder, inputs, install) {
  const hash = createHash("sha256").update(ROOT);
  for (const input of inputs) hash.update(readFileSync(join(ROOT, input)));
  const wanted = hash.digest("hex");
  const stamp = join(ROOT, folder, ".installed-from");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  heading(`Setting up ${folder}`);
  install();
  writeFileSync(stamp, wanted);
}

function installPythonPackages() {
  const python = venvProgram("python");
  if (!existsSync(python) || !existsSync(venvProgram("uv"))) {
    withUvRequirement(createEnvironment);
  }
  const install = ["pip", "install", "--python", python, "--no-deps"];
  uv(...install, "--require-hashes", ...LOCKS.flatMap((lock) => ["-r", lock]));
  uv(...install, "--editable", ".");
}

/** Creates .venv, with uv in it. */
function createEnvironment(uvRequirement) {
  const [program, ...args] = findPython();
  const first = WINDOWS ? join(dirname(uvRequirement), "first") : join(ROOT, ".venv");
  run(program, [...args, "-m", "venv", "--clear", first]);
  run(venvProgram("python", first), ["-m", "pip", "install", "--quiet", "-r", uvRequirement]);
  if (WINDOWS) {
    // Some packages have no wheel for Windows on Arm, so uv finds or fetches a Python for x64.
    const firstUv = (...rest) => run(venvProgram("uv", first), [...UV_OPTIONS, ...rest]);
    firstUv("venv", "--clear", "--no-project", "--python", WINDOWS_PYTHON, ".venv");
    firstUv("pip", "install", "--python", venvProgram("python"), "-r", uvRequirement);
  }
}

function findPython() {
  const check = ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"];
  const found = PYTHONS.find(
    ([name, ...args]) => spawnSync(name, [...args, ...check]).status === 0,
  );
  if (!found) throw new StepError("Python 3.11 or newer is needed, and none is on PATH.");
  return found;
}

function installNodePackages() {
  run(findProgram(["npm"]) ?? "npm", [
    "ci",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  ]);
}
