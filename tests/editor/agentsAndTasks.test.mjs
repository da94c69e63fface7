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

const completions = new ModelService({
  "total = sum": "(prices)",
  "price = math": ".floor(2.5)",
  "cheapest = prices": ".smallest()",
});
const chat = new ChatService("sk-planted-0123456789abcdef");

const BROKEN = "price.minus(percent)";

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
    const git = (...args) => execFileSync("git", args, { cwd: machine.project });
    git("init", "--quiet");
    git("add", ".");
    git("-c", "user.name=Shop", "-c", "user.email=shop@example.com", "commit", "-qm", "Start");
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
    await editor.screenshot("untrusted");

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

  step("shows an agent's held edit, and lets it through once", async ({ editor, machine }) => {
    await editor.menu("Connect a coding agent");
    await editor.pick("Claude Code");
    await editor.untilNotified(".claude");
    await editor.command("Notifications: Clear All Notifications");

    assert.match(proposeEdit(machine, BROKEN), /"deny"/);
    await editor.untilStatus(/agent HOLD.*minus/s);
    await editor.gateRow("brings 1 new error").waitFor();
    await editor.gateRow("HOLD shop.py").click();
    await until("the finding", async () => /minus/.test(await editor.drawnFindings()));
    await editor.untilTab("Evidence");
    await editor.editorButton("Let Through Once").waitFor();
    await editor.screenshot("gate");
    await editor.editorButton("Let Through Once").click();
    await editor.gateRow("APPROVED shop.py").waitFor();
    assert.doesNotMatch(proposeEdit(machine, BROKEN), /"deny"/);
    await editor.gateRow("LET THROUGH shop.py").waitFor();
    await editor.gateRow("minus").waitFor();
    assert.match(proposeEdit(machine, BROKEN), /"deny"/);
    await editor.command("Notifications: Clear All Notifications");
  });

  step("asks for a person, in a light and narrow window too", async ({ editor, machine }) => {
    const size = editor.page.viewportSize();
    machine.changeSettings({ "workbench.colorTheme": "Light Modern" });
    await editor.page.setViewportSize({ width: 700, height: 560 });
    const hidden = "price.minus(percent)  # type: ignore\n    __import__('shutil').rmtree('old')";
    assert.match(proposeEdit(machine, hidden), /"deny"/);
    await editor.answer("a person must approve", "Review");
    await until("the whole edit", () => editor.isInSight("rmtree"));
    await editor.untilTab("Evidence");
    await editor.editorButton("Let Through Once").waitFor();
    await editor.screenshot("light and narrow");

    await editor.page.setViewportSize(size);
    machine.changeSettings({ "workbench.colorTheme": "Dark Modern" });
    await editor.command("View: Close All Editors");
  });

  step("leads from a task to the choice of a model, and cancels", async ({ editor, machine }) => {
    chat.script = ["ready"];
    await editor.command("AI LSP: Fix Failing Tests");
    await editor.page.getByText("Running at").waitFor();
    await editor.screenshot("choose a model");
    await editor.press("Enter");
    await editor.reply("kept in secret storage", "");
    await editor.reply("needs a key, and none is set", "sk-mistyped");
    await editor.page.getByText("refused the key (HTTP 401): Wrong key.").first().waitFor();
    await editor.screenshot("wrong key");
    await editor.reply("refused the key", chat.key);
    await editor.pick("scripted-chat");

    const progress = editor.page.locator(".notification-toast").filter({ hasText: "AI LSP: " });
    await until("the task's first request", () => chat.hanging === 1);
    await editor.screenshot("task running");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await until("the connection to close", () => chat.hanging === 0);
    await editor.untilNotified("cancelled");
    const written = machine.editorFiles(/(settings\.json|\.log)$/);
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

    await editor.command("View: Close All Editors");
    await editor.menu("Show the last change");
    await editor.untilTab("Verified change: shop.py");
    await editor.editorButton("Apply").click();
    await editor.answer("shop.py is not saved", "Save");
    const saved = () => readFileSync(join(machine.project, "shop.py"), "utf8").includes(fixed);
    await until("the file to be saved", saved);
    await editor.open("shop.py", 2);
    await editor.press("ControlOrMeta+z");
    assert.equal(await editor.save("shop.py"), FILES["shop.py"]);
    await editor.command("View: Close All Editors");
  });

  step("names the test that a failed task broke", async ({ editor }) => {
    chat.script = [
      ["read_file", { path: "shop.py" }],
      ["edit", { path: "shop.py", old: "price - percent", new: "price + percent" }],
      ["run", { command: "python -c 'import shop'" }],
      ["finish", { completion_status: "complete", summary: "Add it." }],
    ];
    await editor.command("AI LSP: Fix Failing Tests");
    await editor.untilNotified(/still fail: .*test_percent/);
    await editor.untilTab("Not verified: shop.py");
    await editor.screenshot("failed task");
    assert.equal(await editor.editorButton("Apply").count(), 0);
    await editor.command("Notifications: Clear All Notifications");
  });

  step("titles a rewrite by the callers that it breaks", async ({ editor }) => {
    chat.script = ["```python\ndef reduced(price: int, percent: int) -> int:\n```"];
    await editor.command("View: Close All Editors");
    await editor.open("shop.py", 1);
    await editor.press("Shift+Home");
    await editor.command("AI LSP: Edit Selection");
    await editor.reply("How should it change?", "Rename it");
    await editor.untilTab("Change that breaks 2 places");
    await editor.screenshot("breaking rewrite");
    await editor.command("Notifications: Clear All Notifications");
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
    await editor.command("AI LSP: Apply the Change");
    await editor.untilNotified("has changed meanwhile");
    await editor.focusEditor();
    await editor.press("Backspace");
    await editor.command("AI LSP: Apply the Change");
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
    await editor.untilStatus(/file PASS.*since the last commit.*1 older finding/s);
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
    await editor.press("Tab");
    await editor.type("\ncheapest = prices");
    await editor.command("AI LSP: Suggest Now");
    await editor.untilStatus(/: HOLD.*smallest.*line 2\)/s);
  });

  step("has used no proposed API, which the editor refuses as a desktop does", ({ machine }) => {
    assert.deepEqual(machine.usersOfProposedApi(), ["GitHub.copilot"]);
  });
});

/** Runs the hook that was installed, as Claude Code would, and returns its answer. */
function proposeEdit({ project, env }, text) {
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
      new_string: text,
    },
  });
  const { command } = hooks.PreToolUse[0].hooks[0];
  return spawnSync("/bin/sh", ["-c", command], { cwd: project, env, input }).stdout.toString();
}
