/**
 * Activation time as the editor reports it. Build the VSIX first.
 *
 * The editor's clock also runs while it loads the other extensions that start at the same moment,
 * so the baseline is an extension that does nothing.
 */

import { describeEditor } from "../editor/harness/editor.mjs";
import { until } from "../editor/harness/until.mjs";

const WINDOWS = 5;
const EXTENSIONS = ["AI LSP", "Empty"];

const EMPTY = {
  publisher: "baseline",
  name: "empty",
  displayName: "Empty",
  activationEvents: ["onStartupFinished"],
};

const prepare = () => ({
  files: { "a.py": "" },
  settings: { "aiLsp.enabled": false },
  furnish: (machine) => machine.addExtension(EMPTY, "exports.activate = () => {};"),
});

describeEditor("activation", prepare, (step) => {
  step("reloads the window", async ({ editor }) => {
    const times = new Map(EXTENSIONS.map((name) => [name, []]));
    // The list draws only the rows that fit.
    await editor.page.setViewportSize({ width: 1100, height: 1400 });
    await editor.untilStarted();
    for (let count = 0; count < WINDOWS; count++) {
      await editor.page.reload();
      await editor.untilStarted();
      await editor.command("Developer: Show Running Extensions");
      for (const [name, all] of times) all.push(await milliseconds(editor, name));
      await editor.command("View: Close Editor");
    }
    for (const [name, all] of times) {
      const median = all.toSorted((a, b) => a - b)[Math.floor(WINDOWS / 2)];
      console.log(`| ${name} | median ${median} ms | ${all.join(", ")} |`);
    }
  });
});

async function milliseconds({ page }, name) {
  const row = page.locator(".extension").filter({ has: page.getByText(name, { exact: true }) });
  const read = async () => /(\d+)ms/.exec(await row.locator(".activation-time").innerText());
  return Number((await until(`the activation of ${name}`, read))[1]);
}
