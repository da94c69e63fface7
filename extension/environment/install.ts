/** Fills a folder with Python, the locked packages and the backend. */

import { chmod } from "node:fs/promises";
import type { Bundle } from "./bundle";
import { pythonIn } from "./environments";
import { runUv, type UvOptions } from "./uv";

// The versions for which every locked package has a wheel. uv downloads one if the machine has
// none. Windows on Arm lacks some wheels, so it runs the x64 build, as uv does by default there.
const PYTHON =
  process.platform === "win32" ? "cpython->=3.11,<3.16-windows-x86_64" : "cpython>=3.11,<3.16";

export async function install(
  bundle: Bundle,
  folder: string,
  options: UvOptions & { onStep: (description: string) => void },
): Promise<void> {
  // A package built on Windows loses the bit; a read-only installation has kept it.
  await chmod(bundle.uv, 0o755).catch(() => {});

  const pip = ["pip", "install", "--python", pythonIn(folder), "--no-deps", "--no-build"];
  const steps: [description: string, args: string[]][] = [
    ["preparing Python", ["venv", "--no-project", "--python", PYTHON, folder]],
    ["downloading packages", [...pip, "--require-hashes", "--requirements", bundle.lock]],
    ["installing the backend", [...pip, "--no-index", bundle.wheel]],
  ];
  for (const [description, args] of steps) {
    options.onStep(description);
    await runUv(bundle.uv, args, description, options);
  }
}
