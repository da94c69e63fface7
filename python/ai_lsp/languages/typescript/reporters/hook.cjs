// Loaded into every Node process of a test run. In a runner's, it adds the flags for a report.
const fs = require("node:fs");
const path = require("node:path");
const { startReport } = require("./report.cjs");

const json = (folder) => startReport(folder).file.replace(/l$/, "");
const FLAGS = {
  jest: (folder) => ["--json", `--outputFile=${json(folder)}`, "--bail=0"],
  vitest: (folder) => [
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${json(folder)}`,
  ],
  mocha: (folder) => {
    process.env.AI_LSP_MOCHA_REPORTS = folder;
    return ["--reporter", path.join(__dirname, "mocha.cjs"), "--no-bail"];
  },
};
const RUNNER = /node_modules[\\/](jest|vitest|mocha)(?:-cli)?[\\/](?:bin[\\/])?_?\1(?:\.m?js)?$/;

const folder = process.env.AI_LSP_REPORTS;
const script = process.argv[1];
const runner = folder && script && fs.existsSync(script) && RUNNER.exec(fs.realpathSync(script));
if (runner) {
  // Neither its workers nor a runner that a test starts may report too.
  delete process.env.AI_LSP_REPORTS;
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...FLAGS[runner[1]](folder));
}

// node:test calls a file passed that leaves with status 0 in the middle of its tests.
if (folder && process.env.NODE_TEST_CONTEXT) {
  delete process.env.AI_LSP_REPORTS;
  let hasRunOut = process.execArgv.includes("--test-force-exit");
  process.once("beforeExit", () => (hasRunOut = true));
  process.once("exit", () => {
    if (!hasRunOut) process.exitCode ||= 1;
  });
}
