/** Windows' own Python, Node and git under Wine, set up once outside the checkout. */

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join, relative } from "node:path";
import { findProgram, heading, ROOT, run, StepError, withScratchFolder } from "./run.mjs";
import { LOCKS, uv, venvProgram } from "./setup.mjs";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ai-lsp-tests");
const PREFIX = join(CACHE, "wine");
const DRIVE = join(PREFIX, "drive_c");
// Programs, data and projects all lie below a name with a space and an accent.
const USER = join(DRIVE, "users", "José Díaz");
const TOOLS = join(USER, "tools");
const GIT = join(USER, "git");
const PACKAGES = join(TOOLS, "Lib/site-packages");

const PYTHON_VERSION = "3.12";
const MINGW = "x86_64-w64-mingw32";
const DEBIAN_PACKAGES = [
  "wine",
  "wine64",
  "gcc-mingw-w64-x86-64-win32",
  "libz-mingw-w64-dev",
  "make",
  "dpkg-dev",
];

// Others may name this machine's toolchains, which the tests would take for those of Windows.
const INHERITED = /^(PATH|HOME|CI|HF_.*|UV_.*INDEX.*|npm_config_registry|.*_PROXY)$/i;

const VARIABLES = {
  WINEPREFIX: PREFIX,
  WINEDEBUG: "-all",
  LC_ALL: "C.UTF-8",
  // No dialogs, and Microsoft's own C libraries from beside Python, since Wine's crash numpy.
  WINEDLLOVERRIDES:
    "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;" +
    "ucrtbase,vcruntime140=n,b;msvcp140,vcomp140,vcruntime140_1=n",
  WINEPATH: [TOOLS, join(TOOLS, "Scripts"), join(TOOLS, "Library/bin"), GIT]
    .map(onWindows)
    .join(";"),
  XDG_CACHE_HOME: onWindows(join(USER, ".cache")),
  PYTEST_DEBUG_TEMPROOT: onWindows(USER),
  PYTHONUNBUFFERED: "1",
  // These name files of the host.
  SSL_CERT_FILE: onWindows("/etc/ssl/certs/ca-certificates.crt"),
  NODE_EXTRA_CA_CERTS: onWindows("/etc/ssl/certs/ca-certificates.crt"),
};

// Programs written in Rust import this function, which Wine 8 lacks.
const RANDOM_BYTES = `
unsigned char SystemFunction036(void *buffer, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) {
  return SystemFunction036(buffer, size);
}
`;

// Wine 8 refuses to connect a socket that has this option, which npm sets.
const NO_KEEP_ALIVE = `
require("node:net").Socket.prototype.setKeepAlive = function () { return this; };
`;

// Wine's cmd fails at npm's own launcher when the temporary folder has a space.
const NPM = String.raw`@"%~dp0node.exe" "%~dp0node_modules\npm\bin\npm-cli.js" %*`;

/** Runs pytest with these arguments. */
export async function pytestUnderWine(args) {
  await setUpWine();
  await python("-m", "pytest", "-p", "no:cacheprovider", ...args);
}

async function setUpWine() {
  requirePrograms();
  await unlessDone("Wine", [RANDOM_BYTES], createPrefix);
  await unlessDone("Python and Node", [PYTHON_VERSION, NO_KEEP_ALIVE, NPM], installTools);
  await unlessDone("git", [], buildGit);
  await unlessDone(
    "packages",
    [ROOT, ...[...LOCKS, "pyproject.toml"].map((lock) => readFileSync(join(ROOT, lock)))],
    installPackages,
  );
  cpSync(join(ROOT, "tests/support/wine.py"), join(TOOLS, "Lib/sitecustomize.py"));
}

function requirePrograms() {
  if (process.platform !== "linux" || process.arch !== "x64" || !findProgram(["apt-get"])) {
    throw new StepError("The Windows tests need Debian on x64. On Windows, run `npm test`.");
  }
  if (!findProgram(["micromamba"])) throw new StepError("The Windows tests need micromamba.");
  const installed = run("dpkg-query", ["--show"], { capture: true }).match(/^[^:\s]+/gm);
  if (DEBIAN_PACKAGES.every((name) => installed.includes(name))) return;
  const install = ["install", "--yes", "--no-install-recommends", ...DEBIAN_PACKAGES];
  if (process.getuid() !== 0) throw new StepError(`First run: sudo apt-get ${install.join(" ")}`);
  run("apt-get", ["update"]);
  run("apt-get", install);
}

async function unlessDone(name, inputs, step) {
  const wanted = inputs
    .reduce((hash, input) => hash.update(input), createHash("sha256"))
    .digest("hex");
  const stamp = join(PREFIX, `${name}.done`);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  heading(`Setting up ${name} for the Windows tests`);
  await step();
  writeFileSync(stamp, wanted);
}

function createPrefix() {
  mkdirSync(PREFIX, { recursive: true });
  run("wineboot", ["--init"], { env: VARIABLES });
  run("winecfg", ["-v", "win10"], { env: VARIABLES });
  withScratchFolder((folder) => {
    writeFileSync(join(folder, "random.c"), RANDOM_BYTES);
    const library = join(DRIVE, "windows/system32/bcryptprimitives.dll");
    run(`${MINGW}-gcc`, ["-shared", "-o", library, join(folder, "random.c"), "-ladvapi32"]);
  });
}

function installTools() {
  withScratchFolder((folder) => {
    const create = ["create", "-qy", "--platform", "win-64", "-c", "conda-forge", "-p"];
    run("micromamba", [...create, join(folder, "tools"), `python=${PYTHON_VERSION}`, "nodejs=22"]);
    cpSync(join(folder, "tools"), TOOLS, { recursive: true, dereference: true });
  });
  // With it, Python's `platform` module crashes Wine.
  rmSync(join(TOOLS, "DLLs/_wmi.pyd"));
  appendFileSync(join(TOOLS, "node_modules/npm/lib/cli.js"), NO_KEEP_ALIVE);
  writeFileSync(join(TOOLS, "npm.cmd"), NPM);
}

/** Builds Debian's source of git as Git for Windows does, with MinGW, but without its shell. */
function buildGit() {
  // The folder stays until git is built, so that an interrupted build goes on.
  const folder = join(PREFIX, "git-source");
  mkdirSync(join(folder, "lists/partial"), { recursive: true });
  const archive = run(
    "apt-get",
    ["indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"],
    { capture: true },
  ).split("\n")[0];
  if (!archive) throw new StepError("First run: sudo apt-get update");
  writeFileSync(join(folder, "sources.list"), `deb-src ${archive} main\n`);
  const ownLists = Object.entries({
    "Dir::Etc::sourcelist": join(folder, "sources.list"),
    "Dir::Etc::sourceparts": "-",
    "Dir::State::lists": join(folder, "lists"),
    "Dir::Cache": folder,
  }).flatMap(([name, value]) => ["-o", `${name}=${value}`]);
  run("apt-get", ["-qq", ...ownLists, "update"]);
  run("apt-get", ["-qq", ...ownLists, "source", "git"], { cwd: folder, capture: true });
  const source = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("git-")),
  );
  // git spells these headers as Windows does, and MinGW's copies are in lower case.
  for (const header of ["NTSecAPI.h", "Psapi.h", "tlHelp32.h"]) {
    writeFileSync(join(source, header), `#include <${header.toLowerCase()}>\n`);
  }
  const options = [
    ...["uname_S=MINGW", "uname_R=3", "MSYSTEM=MINGW64", "CFLAGS=-O0", "LDFLAGS=-static"],
    ...[`CC=${MINGW}-gcc`, `AR=${MINGW}-ar`, `RC=${MINGW}-windres -O coff`],
    ...["OPENSSL", "CURL", "EXPAT", "ICONV", "GETTEXT"].map((part) => `NO_${part}=1`),
    ...["USE_LIBPCRE=", "USE_NED_ALLOCATOR=", "HAVE_LIBCHARSET_H="],
  ];
  run("make", ["-s", `-j${availableParallelism()}`, "git.exe", ...options], { cwd: source });
  cpSync(join(source, "git.exe"), join(GIT, "git.exe"));
  const templates = join(USER, "share/git-core/templates");
  cpSync(join(source, "templates/info--exclude"), join(templates, "info/exclude"));
  rmSync(folder, { recursive: true });
}

function installPackages() {
  const install = [
    "pip",
    "install",
    "--python",
    venvProgram("python"),
    "--no-deps",
    "--target",
    PACKAGES,
  ];
  const windows = [
    "--python-platform",
    "x86_64-pc-windows-msvc",
    "--python-version",
    PYTHON_VERSION,
  ];
  rmSync(PACKAGES, { recursive: true, force: true });
  uv(
    ...install,
    ...windows,
    "--no-build",
    "--require-hashes",
    ...LOCKS.flatMap((lock) => ["-r", lock]),
  );
  writeFileSync(join(PACKAGES, "ai_lsp.pth"), onWindows(join(ROOT, "python")));
  cpSync(join(PACKAGES, "bin"), join(TOOLS, "Scripts"), { recursive: true });
}

/** Python cannot start under Wine with a file as its output, so it gets pipes. */
async function python(...args) {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const child = spawn("wine", [join(TOOLS, "python.exe"), ...args], {
    cwd: ROOT,
    env: { ...Object.fromEntries(inherited), ...VARIABLES },
  });
  child.stdin.end();
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  const [status] = await once(child, "exit");
  // Ends what is left in this prefix, which would keep the pipes open.
  run("wineserver", ["--kill"], { env: VARIABLES, allow: [0, 1] });
  if (status !== 0) throw new StepError(`Python under Wine failed: exit status ${status}`);
}

function onWindows(path) {
  const named = path.startsWith(DRIVE) ? `C:/${relative(DRIVE, path)}` : `Z:${path}`;
  return named.replaceAll("/", "\\");
}
