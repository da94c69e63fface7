/** Activation time as the editor reports it, beside its own Git extension. Build the VSIX first. */

import { describeEditor } from "../editor/harness/editor.mjs";
import { until } from "../editor/harness/until.mjs";

const WINDOWS = 5;
const EXTENSIONS = ["AI LSP", "Git"];

const prepare = () => ({ files: { "a.py": "" }, settings: { "aiLsp.enabled": false } });

describeEditor("activation", prepare, (step) => {
  step("reloads the window", async ({ editor }) => {
    const times = new Map(EXTENSIONS.map((name) => [name, []]));
    await editor.untilStarted();
    for (let count = 0; count < WINDOWS; count++) {
      await editor.page.reload();
      await editor.untilStarted();
      await editor.command("Developer: Show Running Extensions");
      for (const [name, all] of times) all.push(await milliseconds(editor, name));
      await editor.command("View: Close Editor");
    }
    for (const [name, all] of times) console.log(`| ${name} | ${all.join(", ")} ms |`);
  });
});

async function milliseconds({ page }, name) {
  const row = page.locator(".extension").filter({ has: page.getByText(name, { exact: true }) });
  const read = async () => /(\d+)ms/.exec(await row.locator(".activation-time").innerText());
  return Number((await until(`the activation of ${name}`, read))[1]);
}
