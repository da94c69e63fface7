/** The files that scripts/steps/vsix.mjs puts into the package. */

import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

export interface Bundle {
  uv: string;
  lock: string;
  /** Names the locked packages that only the embedded model needs. */
  engine: string;
  wheel: string;
  /** Changes whenever an environment built from the bundle would. */
  fingerprint: string;
}

export async function readBundle(folder: string): Promise<Bundle> {
  const wheelName = (await readdir(folder)).find((name) => name.endsWith(".whl"));
  if (!wheelName) throw new Error("The extension's files are incomplete. Install it again.");
  const lock = join(folder, "backend.txt");
  const wheel = join(folder, wheelName);
  const hash = createHash("sha256");
  for (const file of [lock, wheel]) hash.update(await readFile(file));
  return {
    uv: join(folder, process.platform === "win32" ? "uv.exe" : "uv"),
    lock,
    engine: join(folder, "engine.txt"),
    wheel,
    fingerprint: hash.digest("hex").slice(0, 10),
  };
}
