/**
 * The private Python environments, one folder each.
 *
 * Every build gets a new folder, which counts only once it holds a marker and is never changed
 * after that. So windows need no lock, a killed build harms nobody, and an update leaves the
 * environment of a window that still runs the old version alone.
 */

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const MARKER = "ready-v1";
const DAY = 24 * 60 * 60 * 1000;
const KEEP_UNUSED = 30 * DAY;
const KEEP_UNFINISHED = DAY;

export class Environments {
  private readonly root: string;

  constructor(
    storage: string,
    private readonly fingerprint: string,
  ) {
    this.root = join(storage, "environments");
  }

  /** The interpreter of a finished environment for this bundle that still works. */
  async find(): Promise<string | undefined> {
    for (const folder of await this.folders(`${this.fingerprint}-`)) {
      if (await works(folder)) return pythonIn(folder);
    }
    return undefined;
  }

  async build(fill: (folder: string) => Promise<void>): Promise<string> {
    await mkdir(this.root, { recursive: true });
    const folder = await mkdtemp(join(this.root, `${this.fingerprint}-`));
    try {
      await fill(folder);
      await writeFile(join(folder, MARKER), "");
    } catch (error) {
      await remove(folder).catch(() => {}); // A later sweep gets what is still in use now.
      throw error;
    }
    return pythonIn(folder);
  }

  /** Removes what no window has started from, or built in, for a long time. */
  async sweep(now = Date.now()): Promise<void> {
    for (const folder of await this.folders("")) {
      const marker = await stat(join(folder, MARKER)).catch(() => undefined);
      const age = now - (marker ?? (await stat(folder))).mtimeMs;
      if (age > (marker ? KEEP_UNUSED : KEEP_UNFINISHED)) await remove(folder);
    }
  }

  private async folders(prefix: string): Promise<string[]> {
    const names = await readdir(this.root).catch(() => []);
    return names
      .filter((name) => name.startsWith(prefix))
      .sort()
      .map((name) => join(this.root, name));
  }
}

export function pythonIn(environment: string): string {
  return join(environment, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

/** Also records the use. The import fails once the machine's own Python has been replaced. */
async function works(folder: string): Promise<boolean> {
  try {
    await stat(join(folder, MARKER));
    await promisify(execFile)(pythonIn(folder), ["-I", "-c", "import ai_lsp"], {
      windowsHide: true,
    });
    await utimes(join(folder, MARKER), new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}

async function remove(folder: string): Promise<void> {
  // The marker goes first, so that a half-removed environment never looks finished.
  await rm(join(folder, MARKER), { force: true }).catch(() => {});
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
