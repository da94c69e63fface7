/** Runs the bundled uv so that it reads no project's settings and writes only to our storage. */

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";

export interface UvOptions {
  storage: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onLine: (line: string) => void;
}

// These say how to reach the network. uv's other variables could redirect the installation.
const KEPT =
  /^UV_(.*INDEX.*|.*MIRROR|HTTP_.*|CACHE_DIR|OFFLINE|KEYRING_PROVIDER|PYTHON_DOWNLOADS)$/i;
const DROPPED = /^(UV_.*|VIRTUAL_ENV|CONDA_PREFIX|PYTHONHOME|PYTHONPATH)$/i;

export async function runUv(
  uv: string,
  args: string[],
  description: string,
  { storage, env, signal, onLine }: UvOptions,
): Promise<void> {
  signal.throwIfAborted();
  const child = spawn(uv, ["--no-config", "--system-certs", "--color", "never", ...args], {
    cwd: storage,
    env: variables(env, storage),
    stdio: ["ignore", "ignore", "pipe"],
    windowsHide: true,
    signal,
  });
  const lines: string[] = [];
  createInterface(child.stderr).on("line", (line) => {
    lines.push(line);
    onLine(line);
  });
  let failure: Error | undefined;
  child.on("error", (error) => {
    failure = error;
  });
  const status = await new Promise((resolve) => child.on("close", resolve));
  signal.throwIfAborted();
  if (status !== 0) {
    throw new Error(`Setup failed while ${description}: ${failure?.message ?? cause(lines)}`);
  }
}

function variables(env: NodeJS.ProcessEnv, storage: string): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => KEPT.test(name) || !DROPPED.test(name));
  return {
    UV_CACHE_DIR: join(storage, "cache"),
    ...Object.fromEntries(kept),
    UV_PYTHON_INSTALL_DIR: join(storage, "python"),
  };
}

/** uv ends with what failed and a chain of causes; the two ends of that say the most. */
function cause(lines: string[]): string {
  const chain = lines.flatMap(
    (line) => /^\s*(?:error|cause|Caused by): (.*)/.exec(line)?.[1] ?? [],
  );
  if (chain.length === 0) return lines.at(-1) ?? "uv ended without a message.";
  return [...new Set([chain[0], chain.at(-1)])].join(": ");
}
