/** One launch of the real editor for a whole suite. Screenshots and logs go to dist/screenshots. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { chromium } from "playwright-core";
import { ROOT } from "../../../scripts/steps/run.mjs";
import { Machine } from "./machine.mjs";
import { findBrowser, reasonToSkip } from "./programs.mjs";
import { Server } from "./server.mjs";
import { PATIENCE_SECONDS } from "./until.mjs";
import { Workbench } from "./workbench.mjs";

const EVIDENCE = join(ROOT, "dist/screenshots");

/**
 * `prepare` returns the project's `files` and the user's `settings`, and may add `furnish` and
 * `asksForTrust`. `define` gets a function that declares a step. Steps run in order in one window,
 * so the first failure skips the rest.
 */
export function describeEditor(title, prepare, define) {
  describe(title, { skip: reasonToSkip() }, () => {
    const session = {};
    let failed = false;
    before(async () => launch(session, title, await prepare()));
    after(() => close(session, title));
    define((name, body) =>
      it(name, async (test) => {
        if (failed) return test.skip("an earlier step failed");
        try {
          await body(session);
        } catch (error) {
          failed = true;
          await session.editor?.screenshot(`failed ${title}`).catch(() => {});
          throw error;
        }
      }));
  });
}

async function launch(session, title, { files, settings, furnish, asksForTrust }) {
  session.machine = new Machine(files, settings);
  furnish?.(session.machine);
  session.server = new Server(session.machine, asksForTrust);
  // The server has a process group of its own, which an interrupt does not reach.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => close(session, title).finally(() => process.exit(1)));
  }
  session.browser = await chromium.launch({
    executablePath: findBrowser(),
    handleSIGINT: false,
    handleSIGTERM: false,
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await session.browser.newPage({ viewport: { width: 1100, height: 680 } });
  page.setDefaultTimeout(PATIENCE_SECONDS * 1000);
  const address = await session.server.address();
  await page.route(
    (url) => url.protocol === "https:",
    (route) => route.abort(),
  );
  await page.goto(`${address}?folder=${encodeURIComponent(session.machine.project)}`);
  session.editor = new Workbench(page, session.machine.project);
}

async function close({ browser, server, machine }, title) {
  server?.stop();
  await browser?.close();
  if (!machine) return;
  const logs = machine.editorFiles(/AI LSP\.log$/);
  mkdirSync(EVIDENCE, { recursive: true });
  writeFileSync(join(EVIDENCE, `${title}.log`), logs.join("\n"));
  machine.remove();
}
