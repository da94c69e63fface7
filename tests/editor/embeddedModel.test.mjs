import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describeEditor } from "./harness/editor.mjs";
import { HOLE, unfinishedSample } from "./harness/sample.mjs";
import { livingProcesses } from "./harness/server.mjs";
import { until } from "./harness/until.mjs";

const prepare = () => ({
  files: {
    ...unfinishedSample(),
    // If the private environment heeded the workspace, either of these would break its build.
    "uv.toml": 'required-version = "==0.0.1"\n',
    ".python-version": "2.7\n",
  },
  settings: {
    "aiLsp.model": "HuggingFaceTB/SmolLM2-135M",
    "aiLsp.modelTimeout": 90,
    "aiLsp.checkerTimeout": 90,
  },
});

describeEditor("the embedded model", prepare, (step) => {
  step("sets itself up on first start, after one question", async ({ editor, machine }) => {
    await editor.untilStarted();
    await editor.answer("needs to download", "Download");
    await until("the TypeScript checker", () => hasTypeScript(machine), 600);
    await editor.untilNoProgress(600);
    await editor.untilStatus(/: (ready|file).*SmolLM2-135M/s);
  });

  step("ticks the walkthrough's download step", async ({ editor }) => {
    await editor.command("Welcome: Open Walkthrough");
    await editor.pick("Get started with AI LSP");
    await editor.page.locator('.complete[data-done-step-id$="#download"]').waitFor();
    await editor.screenshot("walkthrough");
    await editor.command("View: Close All Editors");
  });

  for (const [name, typed] of [
    ["cart.py", "return sum(item.price * "],
    ["cart.ts", "return this.items.reduce((sum, item) => sum + item.price "],
  ]) {
    step(`shows checked ghost text in ${name}, and Tab accepts it`, async ({ editor }) => {
      await editor.open(name, HOLE[name]);
      await editor.typeForGhostText(typed);
      const ghost = await editor.untilPassed();
      await editor.screenshot(name);
      await editor.press("Tab");

      const line = (await editor.save(name)).split("\n")[HOLE[name] - 1].trim();
      assert.ok(line.startsWith(typed), line);
      // The closer that the editor typed may stand between two pieces of the ghost text.
      assert.equal(line.slice(typed.length).replaceAll(")", ""), ghost.replaceAll(")", ""));
      assert.equal(line.split("(").length, line.split(")").length, line);
    });
  }

  step("leaves no process when the editor is killed", async ({ server }) => {
    const started = server.crash();
    // The backend, the model and two checkers.
    assert.ok(started.length >= 4, JSON.stringify(started));
    const pids = new Set(started.map(({ pid }) => pid));
    await until(
      `the end of ${JSON.stringify(started)}`,
      () => !livingProcesses().some(({ pid }) => pids.has(pid)),
    );
  });
});

/** With no Node on PATH, only the bundled npm can have installed it. */
function hasTypeScript(machine) {
  const checkers = join(machine.home, "ai-lsp/checkers");
  const names = existsSync(checkers) ? readdirSync(checkers) : [];
  return names.some(
    (name) => name.startsWith("typescript") && existsSync(join(checkers, name, "node_modules")),
  );
}
