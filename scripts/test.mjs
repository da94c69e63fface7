/** `npm test [-- PART...]`: sets up, then runs the named parts, or the usual ones. One failure stops no other. */

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { heading, main, ROOT, run, StepError } from "./steps/run.mjs";
import { setUp, venvProgram } from "./steps/setup.mjs";
import { THIS_TARGET } from "./steps/vsix.mjs";
import { pytestUnderWine } from "./steps/wine.mjs";

// Whatever follows `windows` is for pytest.
const words = process.argv.slice(2);
const named = words.includes("windows") ? words.slice(0, words.indexOf("windows") + 1) : words;
const pytestArguments = words.slice(named.length);

const python =
  (name, ...args) =>
  () =>
    run(venvProgram(name), args);
const node =
  (...args) =>
  () =>
    run(process.execPath, args);

const PARTS = {
  lint: [
    python("ruff", "check"),
    python("ruff", "format", "--check"),
    python("lint-imports", "--no-logo"),
    node("node_modules/@biomejs/biome/bin/biome", "ci", "--error-on-warnings"),
  ],
  types: [python("mypy"), node("node_modules/typescript/bin/tsc")],
  python: [python("pytest", "-m", "not heavy", "-n", "2")],
  heavy: [python("pytest", "-m", "heavy")],
  extension: [extensionTests],
  editor: [packagedTests("tests/editor")],
  desktop: [packagedTests("tests/desktop")],
  windows: [() => pytestUnderWine(pytestArguments)],
};
// These need a screen, or much time.
const ONLY_ON_REQUEST = ["desktop", "windows"];

await main(async () => {
  const usual = Object.keys(PARTS).filter((name) => !ONLY_ON_REQUEST.includes(name));
  const chosen = named.length > 0 ? named : usual;
  const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new StepError(`"${unknown}" is none of: ${Object.keys(PARTS).join(", ")}.`);
  setUp();
  const failures = [];
  for (const name of chosen) {
    heading(name);
    for (const check of PARTS[name]) {
      try {
        await check();
      } catch (error) {
        failures.push(`${name}: ${error.message}`);
      }
    }
  }
  if (failures.length > 0) throw new StepError(failures.join("\n"));
  heading(`No failures in: ${chosen.join(", ")}`);
});

async function extensionTests() {
  const { build } = await import("esbuild");
  const outdir = join(ROOT, "dist/tests");
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: testsIn(join(ROOT, "tests/extension")),
    outdir,
    bundle: true,
    platform: "node",
  });
  runNodeTests(outdir);
}

/** These tests install the package for this machine, and build none themselves. */
function packagedTests(folder) {
  return () => {
    run(process.execPath, ["scripts/package.mjs", "--target", THIS_TARGET]);
    runNodeTests(join(ROOT, folder));
  };
}

function runNodeTests(folder) {
  run(process.execPath, [
    "--test",
    "--test-concurrency=1",
    "--test-reporter=spec",
    ...testsIn(folder),
  ]);
}

function testsIn(folder) {
  return readdirSync(folder)
    .filter((name) => name.includes(".test."))
    .map((name) => join(folder, name));
}
