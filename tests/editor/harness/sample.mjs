import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/steps/run.mjs";

/** The sample project, with the bodies of both `total` methods not yet written. */
export function unfinishedSample() {
  const folder = join(ROOT, "sample");
  const names = readdirSync(folder).filter((name) => /\.\w+$/.test(name) && !name.startsWith("."));
  return Object.fromEntries(
    names.map((name) => [
      name,
      readFileSync(join(folder, name), "utf8").replace(/return .*item\.price.*/, ""),
    ]),
  );
}

/** The line of each file on which that body belongs. */
export const HOLE = { "cart.py": 24, "cart.ts": 21 };
