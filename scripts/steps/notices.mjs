/** The third-party notices, made from the licence files of what a package really holds. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, StepError } from "./run.mjs";

const INTRODUCTION = `AI LSP includes the software below.

The packages that npm itself includes keep their licences in bundled/npm/node_modules.
Python, the packages in bundled/backend.txt, the checkers and the model are not included:
they are downloaded to your machine, under their own licences.`;

export function thirdPartyNotices(bundledFiles, uvFolder) {
  const packages = bundledFiles.flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const sections = [...new Set([...packages, "node_modules/npm"])].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
    return `${name} ${version}\n\n${licences(join(ROOT, folder))}`;
  });
  return `${[INTRODUCTION, ...new Set(sections), uvNotice(uvFolder)].join(`\n\n${"=".repeat(78)}\n`)}\n`;
}

function uvNotice(folder) {
  const { metadata, components } = JSON.parse(
    readFileSync(join(folder, "sboms/uv.cyclonedx.json"), "utf8"),
  );
  const crates = components.map(({ name, version, licenses = [] }) => {
    const terms = licenses.map(
      ({ expression, license }) => expression ?? license.id ?? license.name,
    );
    return `${name} ${version}: ${terms.join(", ")}`;
  });
  return [
    `uv ${metadata.component.version}`,
    licences(join(folder, "licenses")),
    "uv is built from these crates:",
    crates.join("\n"),
  ].join("\n\n");
}

function licences(folder) {
  const names = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  if (names.length === 0) throw new StepError(`${folder} has no licence file to pass on.`);
  return names.map((name) => readFileSync(join(folder, name), "utf8").trim()).join("\n\n");
}
