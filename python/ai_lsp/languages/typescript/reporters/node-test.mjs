// The reporter for node:test. It also prints the failures, as it replaces the default one.
import path from "node:path";
import { inspect } from "node:util";
import { startReport } from "./report.cjs";

const folder = process.env.AI_LSP_REPORTS;
const report = folder ? startReport(folder) : undefined;

export default async function* reporter(events) {
  const titles = new Map();
  const counts = { passed: 0, failed: 0, skipped: 0 };
  let unfinished = 0;
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    // A file appears as a test of its own if it fails to load, or ends before any result.
    const isFile = data?.nesting === 0 && data.name && path.resolve(data.name) === data.file;
    if (type === "test:enqueue" && !isFile) unfinished += 1;
    if (type === "test:start") {
      titles.set(data.file, [...(titles.get(data.file) ?? []).slice(0, data.nesting), data.name]);
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (!isFile) unfinished -= 1;
    const outcome = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
    const { error, type: kind } = data.details;
    const isGroup = isFile || kind === "suite";
    if (isGroup && (outcome !== "failed" || error?.failureType === "subtestsFailed")) continue;
    const above = (titles.get(data.file) ?? []).slice(0, data.nesting);
    report?.add(data.file, isFile ? [] : [...above, data.name], outcome);
    counts[outcome] += 1;
    if (outcome === "failed") {
      yield `FAILED ${[...above, data.name].join(" > ")}\n${inspect(error?.cause ?? error)}\n\n`;
    }
  }
  yield `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped\n`;
  if (unfinished <= 0) report?.finish();
}
