// The reporter for Mocha. Mocha takes only one, so this one also prints the failures.
const { startReport } = require("./report.cjs");

module.exports = function Reporter(runner) {
  const report = startReport(process.env.AI_LSP_MOCHA_REPORTS);
  runner.on("pass", (test) => report.add(test.file, test.titlePath(), "passed"));
  runner.on("pending", (test) => report.add(test.file, test.titlePath(), "skipped"));
  runner.on("fail", (test, error) => {
    // A hook has no result when it works, so its failure counts as its suite's.
    const owner = test.type === "hook" ? test.parent : test;
    report.add(test.file ?? owner.file, owner.titlePath(), "failed");
    console.log(`FAILED ${test.fullTitle()}\n${error?.stack ?? error}\n`);
  });
  runner.once("end", () => {
    console.log(`${runner.stats.passes} passed, ${runner.stats.failures} failed`);
    report.finish();
  });
};
