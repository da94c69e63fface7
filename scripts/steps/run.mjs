/** Running programs from the checkout's root. These scripts may import only Node's own modules. */

import { spawnSync } from "node:child_process";
import { accessSync, constants, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WINDOWS = process.platform === "win32";

/** A failure whose message says all there is to say. */
export class StepError extends Error {}

export async function main(script) {
  try {
    await script();
  } catch (error) {
    if (!(error instanceof StepError || error.code?.startsWith?.("ERR_PARSE_ARGS"))) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

export function heading(text) {
  console.log(`\n== ${text}`);
}

/** Returns the standard output if `capture` is set. Any exit status outside `allow` throws. */
export function run(program, args, { capture = false, allow = [0], env = {}, cwd = ROOT } = {}) {
  // Only a shell can start a Windows batch file, and Node leaves the quoting to us.
  const shell = /\.(cmd|bat)$/i.test(program);
  const [file, ...rest] = shell
    ? [[program, ...args].map((word) => `"${word}"`).join(" ")]
    : [program, ...args];
  const { error, status, signal, stdout } = spawnSync(file, rest, {
    cwd,
    shell,
    env: { ...process.env, ...env },
    stdio: ["inherit", capture ? "pipe" : "inherit", "inherit"],
    encoding: "utf8",
  });
  if (error || !allow.includes(status)) {
    const cause = error?.message ?? signal ?? `exit status ${status}`;
    throw new StepError(`${[basename(program), ...args].join(" ")} failed: ${cause}`);
  }
  return stdout;
}

export function withScratchFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "ai-lsp-"));
  try {
    use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The first of these programs that is on PATH or in one of the further folders. */
export function findProgram(names, folders = []) {
  const searched = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...folders];
  const endings = WINDOWS ? [".cmd", ".exe"] : [""];
  return names
    .flatMap((name) => searched.map((folder) => join(folder, name)))
    .flatMap((path) => endings.map((ending) => path + ending))
    .find(isProgram);
}

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
