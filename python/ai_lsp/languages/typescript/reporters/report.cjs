// Writes a report in the form that task/testing/results.py reads.
// The files of this folder run in the project's own Node, which may be old.
const fs = require("node:fs");
const path = require("node:path");

exports.startReport = (folder) => {
  const file = path.join(folder, `${Date.now()}-${process.pid}.jsonl`);
  const write = (record) => fs.appendFileSync(file, `${JSON.stringify(record)}\n`);
  fs.writeFileSync(file, "");
  return {
    file,
    add: (source, titles, outcome) => {
      const name = path.relative(process.env.AI_LSP_ROOT, source ?? ".").replaceAll(path.sep, "/");
      write({ test: [name, ...titles].join("::"), outcome });
    },
    finish: () => write({ finished: true }),
  };
};
