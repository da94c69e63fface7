/** Fills a folder with Python, the locked packages and the backend. */

import { chmod } from "node:fs/promises";
import type { Bundle } from "./bundle";
import { pythonIn } from "./environments";
import { runUv, type UvOptions } from "./uv";

// The versions for which every locked package has a wheel. uv downloads one if the machine has none.
const VERSIONS = ">=3.11,<3.16";
const NO_WHEEL = /no usable wheels|no wheels with a matching/;

/** The Python to ask uv for. */
export function pythonRequest(platform = process.platform, arch = process.arch): string {
  // Windows on Arm lacks some wheels, so it runs the x64 build.
  if (platform === "win32") return `cpython-${VERSIONS}-windows-x86_64`;
  // An Intel Python also runs on Apple Silicon, but its engine cannot use the GPU.
  if (platform === "darwin" && arch === "arm64") return `cpython-${VERSIONS}-macos-aarch64`;
  return `cpython${VERSIONS}`;
}

export async function install(
  bundle: Bundle,
  folder: string,
  options: UvOptions & { onStep: (description: string) => void },
): Promise<void> {
  // A package built on Windows loses the bit; a read-only installation has kept it.
  await chmod(bundle.uv, 0o755).catch(() => {});

  const step = (description: string, ...args: string[]) => {
    options.onStep(description);
    return runUv(bundle.uv, args, description, options);
  };
  const pip = ["pip", "install", "--python", pythonIn(folder), "--no-deps", "--no-build"];
  const locked = [...pip, "--require-hashes", "--requirements", bundle.lock];

  await step("preparing Python", "venv", "--no-project", "--python", pythonRequest(), folder);
  try {
    await step("downloading packages", ...locked);
  } catch (error) {
    // The gate and model services run on older systems than the model's engine does.
    if (!NO_WHEEL.test(String(error))) throw error;
    await step("downloading packages", ...locked, "--excludes", bundle.engine);
  }
  await step("installing the backend", ...pip, "--no-index", bundle.wheel);
}
