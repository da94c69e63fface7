/** Finds code-server, Chromium and bubblewrap. In CI it installs them, and never lets the tests skip. */

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { findProgram, run, WINDOWS } from "../../../scripts/steps/run.mjs";

/** The same folder as in tests/support/caches.py. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ai-lsp-tests");

const CODE_SERVER = "code-server=4.114.0";
const PREFIX = join(CACHE, "code-server");
const ENTRY = join(PREFIX, "share/code-server/out/node/entry.js");
const EXTENSION_HOST = join(
  PREFIX,
  "share/code-server/lib/vscode/out/vs/workbench/api/node/extensionHostProcess.js",
);
// The same folder as in tests/support/isolation.py.
const BUBBLEWRAP = join(CACHE, "bubblewrap");
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "Google Chrome"];
const MAC_BROWSER_FOLDER = "/Applications/Google Chrome.app/Contents/MacOS";

/** Not through its launcher script, which splits arguments at spaces and needs Node on PATH. */
export const codeServer = { node: join(PREFIX, "bin/node"), entry: ENTRY };

export const findBrowser = () => findProgram(BROWSERS, [MAC_BROWSER_FOLDER]);

/** The programs that a task needs. */
export const taskPrograms = () => [findProgram(["git"]), findBubblewrap()].filter(Boolean);

const findBubblewrap = () => findProgram(["bwrap"], [join(BUBBLEWRAP, "bin")]);

/** For a suite's `skip` option: false, or why it cannot run here. */
export function reasonToSkip() {
  const reason = provide();
  if (reason && process.env.CI) throw new Error(`The editor tests cannot run: ${reason}.`);
  if (reason) console.error(`\n*** THE EDITOR TESTS ARE SKIPPED: ${reason}. ***\n`);
  return reason;
}

/** Installs what it may, and says what is still missing. */
function provide() {
  if (WINDOWS) return "code-server does not run on Windows";
  if (!findBrowser()) {
    if (!process.env.CI) return "neither Chromium nor Chrome is on PATH";
    installChromium();
  }
  const needs = [
    [CODE_SERVER, PREFIX, existsSync(ENTRY)],
    ["bubblewrap", BUBBLEWRAP, process.platform !== "linux" || findBubblewrap()],
  ];
  for (const [name, prefix, isThere] of needs) {
    if (isThere) continue;
    if (!findProgram(["micromamba"])) return `micromamba, which installs ${name}, is not on PATH`;
    run("micromamba", ["create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", name]);
  }
  withholdProposedApi();
  return false;
}

/** code-server grants every proposed API to every extension. This restores the desktop's rule. */
function withholdProposedApi() {
  const grantsAll = /function (\w+)\((\w+),(\w+)\)\{return!0\}(?=.{0,120}CANNOT use API proposal)/;
  const source = readFileSync(EXTENSION_HOST, "utf8");
  if (!grantsAll.test(source)) return;
  const asOnDesktop = "function $1($2,$3){return!!$2.enabledApiProposals?.includes($3)}";
  // Replaced and not rewritten, because the file is a hard link into the package cache.
  writeFileSync(`${EXTENSION_HOST}.new`, source.replace(grantsAll, asOnDesktop));
  renameSync(`${EXTENSION_HOST}.new`, EXTENSION_HOST);
}

function installChromium() {
  const [program, ...args] = process.getuid() === 0 ? ["apt-get"] : ["sudo", "apt-get"];
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  run(program, [...args, "update", "-qq"], { env });
  run(program, [...args, "install", "-qq", "--no-install-recommends", "chromium"], {
    env,
    capture: true,
  });
}
