import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ChatService } from "./harness/chatService.mjs";
import { describeEditor } from "./harness/editor.mjs";
import { ModelService } from "./harness/modelService.mjs";
import { taskPrograms } from "./harness/programs.mjs";
import { installRival, RIVAL_TEXT } from "./harness/rival.mjs";
import { until } from "./harness/until.mjs";

const completions = new ModelService({ "total = sum": "(prices)", "price = math": ".floor(2.5)" });
const chat = new ChatService("sk-planted-0123456789abcdef");

const cell = (source) => ({ cell_type: "code", metadata: {}, outputs: [], source: [source] });
const FILES = {
  "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
  "shop.py": "def discounted(price: int, percent: int) -> int:\n    return price - percent\n",
  "till.py": "import math\n\nfrom shop import discounted\n\nprint(discounted(200, 10))\n",
  "test_shop.py": [
    "import unittest\n\nfrom shop import discounted\n\n\nclass Discounts(unittest.TestCase):",
    "    def test_percent(self):\n        self.assertEqual(discounted(200, 10), 180)\n",
  ].join("\n"),
  "private.py": "",
  ".vscode/settings.json": '{ "aiLsp.exclude": [] }',
  "label.ts": 'export const label: string = "tea".toUpper();\n',
  "sales.ipynb": JSON.stringify({
    cells: [cell("%pip install tea\nprices = [1.5, 2.5]"), cell("total = su")],
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 2,
  }),
};

async function prepare() {
  const settings = {
    "aiLsp.model": "shop/never-downloaded",
    "aiLsp.localPorts": [await chat.start()],
    "aiLsp.checkerTimeout": 90,
    "aiLsp.exclude": ["private.py"],
  };
  function furnish(machine) {
    machine.install(taskPrograms());
    machine.shareCheckers();
    installRival(machine);
    execFileSync("git", ["init", "--quiet"], { cwd: machine.project });
  }
  return { files: FILES, settings, furnish, asksForTrust: true };
}

describeEditor("agents and tasks", prepare, (step) => {
  step("offers gate-only mode beside Copilot, and passes none of its text", async ({ editor }) => {
    await editor.untilStarted();
    await editor.answer("needs to download", "Gate only");
    await editor.open("till.py", 6);
    await editor.untilStatus(/: file PASS.*Gate-only/s);
    await editor.typeForGhostText("theirs = math");
    await editor.untilGhostText(RIVAL_TEXT);
    await editor.untilStatus(/: ready.*0 errors.*Copilot are not checked/s);
    await editor.press("Escape");
  });

  step("suggests in an untrusted workspace, and connects no agent", async ({ editor, machine }) => {
    machine.changeSettings(await completions.start());
    await editor.menu("Turn on ghost text");
    await editor.untilStatus(/scripted/);
    await editor.focusEditor();
    await editor.typeForGhostText("\nprice = math");
    await editor.untilGhostText(".floor(2.5)");
    await editor.untilStatus(/: PASS for “\.floor\(2\.5\)”/);
    await editor.screenshot("beside a rival");
    machine.changeSettings({ "github.copilot.enable": { "*": false } });
    await until("the rival to go", async () => !(await editor.status()).includes("Copilot"));
    await editor.command("File: Revert File");
    await editor.menu("Connect a coding agent");
    await editor.pick("Claude Code");
    await editor.untilNotified("Trust this workspace");

    await editor.command("Workspaces: Manage Workspace Trust");
    await editor.page
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await editor.page.getByText("You trust this folder").waitFor();
    await editor.press("Escape");
    await editor.command("View: Close All Editors");
  });

  step("keeps the user's exclusions whatever the workspace says", async ({ editor }) => {
    await editor.open("private.py", 1);
    await editor.command("AI LSP: Suggest Now");
    await editor.untilStatus(/matches the setting/);
  });

  step("shows the file's state, the symbol at the cursor and its callers", async ({ editor }) => {
    await editor.open("shop.py", 1);
    await editor.untilStatus(/file PASS/);
    for (const key of ["Home", "Control+ArrowRight", "ArrowRight", "ArrowRight"]) {
      await editor.press(key);
    }
    await editor.menu("Show the gate");
    await editor.gateRow("percent: int").waitFor();
    await editor.gateRow("till.py:5").waitFor();
  });

  step("shows a connected agent's HOLD, and lets it through once", async ({ editor, machine }) => {
    await editor.menu("Connect a coding agent");
    await editor.pick("Claude Code");
    await editor.untilNotified(".claude");
    await editor.command("Notifications: Clear All Notifications");

    assert.match(proposeBrokenEdit(machine), /"deny"/);
    await editor.untilStatus(/agent HOLD/);
    await editor.gateRow("HOLD shop.py").hover();
    await editor.screenshot("gate");
    await editor.gateRow("HOLD shop.py").getByLabel("Let This Edit Through Once").click();
    await editor.gateRow("approved").waitFor();
    assert.doesNotMatch(proposeBrokenEdit(machine), /"deny"/);
    assert.match(proposeBrokenEdit(machine), /"deny"/);

    // Rows move down as verdicts arrive, so a click must wait for the last of them.
    await editor.page.locator(".sidebar").getByText("HOLD shop.py").nth(1).waitFor();
    await editor.untilStatus(/agent HOLD.*minus/s);
    await editor.gateRow("till.py:5").click();
    await editor.page.locator('.monaco-editor[data-uri$="shop/till.py"]').waitFor();
    await editor.command("View: Close All Editors");
  });

  step("leads from a task to the choice of a model, and cancels", async ({ editor, machine }) => {
    chat.script = ["ready"];
    await editor.command("AI LSP: Fix Failing Tests");
    await editor.page.getByText("Running at").waitFor();
    await editor.screenshot("choose a model");
    await editor.press("Enter");
    await editor.reply("kept in secret storage", chat.key);
    await editor.pick("scripted-chat");

    const progress = editor.page.locator(".notification-toast").filter({ hasText: "AI LSP: " });
    await until("the task's first request", () => chat.hanging === 1);
    await editor.screenshot("task running");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await until("the connection to close", () => chat.hanging === 0);
    await editor.untilNotified("cancelled");
    const written = readdirSync(machine.userData, { recursive: true })
      .filter((path) => /(settings\.json|\.log)$/.test(path))
      .map((path) => readFileSync(join(machine.userData, path), "utf8"));
    assert.ok(written.some((text) => text.includes("scripted-chat")));
    assert.ok(!written.some((text) => text.includes(chat.key)));
  });

  step("repairs a test, and applies the diff as one undoable edit", async ({ editor, machine }) => {
    const fixed = "price * (100 - percent) // 100";
    chat.script = [
      ["read_file", { path: "shop.py" }],
      ["edit", { path: "shop.py", old: "price - percent", new: fixed }],
      ["run", { command: "python -m unittest" }],
      ["finish", { completion_status: "complete", summary: "Take the discount as a percentage." }],
    ];
    await editor.command("Notifications: Clear All Notifications");
    await editor.command("View: Close All Editors");
    await editor.command("View: Toggle Primary Side Bar Visibility");
    await editor.command("AI LSP: Fix Failing Tests");
    await editor.untilNotified("is verified");
    await editor.screenshot("task");
    assert.equal(readFileSync(join(machine.project, "shop.py"), "utf8"), FILES["shop.py"]);

    await editor.answer("is verified", "Apply");
    await editor.open("shop.py", 2);
    assert.ok((await editor.save("shop.py")).includes(fixed));
    await editor.press("ControlOrMeta+z");
    assert.equal(await editor.save("shop.py"), FILES["shop.py"]);
    await editor.command("View: Close All Editors");
  });

  step("rewrites a selection, and never over a newer text", async ({ editor }) => {
    chat.script = ["```python\nprint(discounted(300, 5))\n```"];
    await editor.open("till.py", 5);
    await editor.press("Shift+Home");
    await editor.command("AI LSP: Edit Selection");
    await editor.reply("How should it change?", "Use 300 and 5");
    await editor.untilNotified("PASS");
    await editor.screenshot("edit selection");

    await editor.open("till.py", 1);
    await editor.type(" ");
    await editor.command("AI LSP: Apply the Verified Change");
    await editor.untilNotified("has changed meanwhile");
    await editor.focusEditor();
    await editor.press("Backspace");
    await editor.command("AI LSP: Apply the Verified Change");
    await until("the rewrite", async () => (await editor.visibleText()).includes("(300, 5)"));
    await editor.save("till.py");
    await editor.command("Notifications: Clear All Notifications");
  });

  step("offers to fix an error", async ({ editor }) => {
    chat.script = [
      ["edit", { path: "label.ts", old: "toUpper()", new: "toUpperCase()" }],
      ["finish", { completion_status: "complete", summary: "Call toUpperCase." }],
    ];
    await editor.open("label.ts", 1);
    await editor.untilStatus(/file HOLD.*toUpper/s);
    await editor.page.locator(".squiggly-error").waitFor();
    await editor.press("F8");
    await editor.press("Escape");
    await editor.press("Control+.");
    await editor.page.locator(".action-widget").getByText("Fix this error").waitFor();
    await editor.screenshot("quick fix");
    await editor.page.locator(".action-widget").getByText("Fix this error").click({ force: true });
    await editor.untilNotified("is verified");
    await editor.page.locator(".monaco-diff-editor").getByText("Case").first().waitFor();
    await editor.screenshot("fixed error");
    await editor.command("Notifications: Clear All Notifications");
    await editor.command("View: Close All Editors");
  });

  step("completes a notebook's cell with the cells above it", async ({ editor }) => {
    await editor.page.locator(".explorer-folders-view").getByText("sales.ipynb").dblclick();
    await editor.page.locator(".cell-editor-container").getByText("total").click();
    await editor.press("End");
    await editor.typeForGhostText("m");
    await editor.untilGhostText("(prices)");
    await editor.untilStatus(/: PASS/);
    await editor.screenshot("notebook");
  });
});

/** Runs the hook that was installed, as Claude Code would, and returns its answer. */
function proposeBrokenEdit({ project, env }) {
  const folder = join(project, ".claude");
  const { hooks } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), "utf8"));
  const input = JSON.stringify({
    session_id: "one",
    cwd: project,
    hook_event_name: "PreToolUse",
    tool_name: "Edit",
    tool_input: {
      file_path: join(project, "shop.py"),
      old_string: "price - percent",
      new_string: "price.minus(percent)",
    },
  });
  const { command } = hooks.PreToolUse[0].hooks[0];
  return spawnSync("/bin/sh", ["-c", command], { cwd: project, env, input }).stdout.toString();
}
