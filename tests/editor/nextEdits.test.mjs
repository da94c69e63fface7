import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeEditor } from "./harness/editor.mjs";
import { taskPrograms } from "./harness/programs.mjs";
import { until } from "./harness/until.mjs";

const lines = (...all) => `${all.join("\n")}\n`;
const caller = (header, ...body) =>
  lines("from shop import Order, money", "", "", header, ...body.map((it) => `    ${it}`));

const FILES = {
  "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
  "shop.py": lines(
    ...["from dataclasses import dataclass", "", "", "@dataclass", "class Order:"],
    ...["    total: float", "    currency: str", "", ""],
    ...["def money(amount: float) -> str:", '    return f"{amount:.2f}"'],
  ),
  "cart.py": caller("def subtotal(cart: Order) -> str:", "return money(cart.total)"),
  "mail.py": caller("def subject(sale: Order) -> str:", 'return "Paid " + money(sale.total)'),
  "refund.py": caller("def refund(order: Order) -> str:", "return money(", "    order.total,", ")"),
  "till.py": caller("def ring_up(bill: Order) -> None:", "print(money(bill.total))"),
  "old.py": "print(was_broken_before)\n",
  "label.ts": 'export const label = "tea";\n',
  "tag.ts": 'import { label } from "./label";\n\nconsole.log(label);\n',
};

function prepare() {
  function furnish(machine) {
    machine.install(taskPrograms());
    machine.shareCheckers();
    const git = (...args) => execFileSync("git", args, { cwd: machine.project });
    git("init", "--quiet");
    git("add", ".");
    git("-c", "user.name=Shop", "-c", "user.email=shop@example.com", "commit", "-qm", "Start");
  }
  const settings = {
    "aiLsp.gateOnly": true,
    "aiLsp.checkerTimeout": 90,
    "editor.quickSuggestions": { other: "off" },
    "editor.suggestOnTriggerCharacters": false,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "git.blame.statusBarItem.enabled": false,
  };
  return { files: FILES, settings, furnish };
}

async function pressAll(editor, ...keys) {
  for (const key of keys) await editor.press(key);
}

const untilDrawn = (editor, text) =>
  until(`the decoration ${text}`, async () =>
    (await editor.drawnFindings()).join("").replaceAll("\u00a0", " ").includes(text),
  );

const untilText = (editor, text) =>
  until(text, async () => (await editor.visibleText()).includes(text));

const untilCounts = (editor, pattern) =>
  until(`the counts ${pattern}`, async () => pattern.test(await editor.brokenCounts()));

describeEditor("next edits", prepare, (step) => {
  let frames = 0;
  /** The README's animation is made of these. */
  async function frame(editor) {
    await editor.page.mouse.move(700, 500);
    await editor.page.waitForTimeout(600); // The Gate view is redrawn late.
    await editor.screenshot(`next edit ${String(++frames).padStart(2, "0")}`);
  }

  step("a new parameter shows its broken callers in closed files", async ({ editor }) => {
    await editor.untilStarted();
    await editor.open("shop.py", 10);
    await editor.command("AI LSP: Show the Gate");
    await editor.page.locator(".sidebar .pane:has-text('verdicts'):focus-within").first().waitFor();
    await editor.focusEditor();
    await pressAll(editor, ...Array(9).fill("ArrowLeft"));
    await frame(editor);
    await editor.type(", currency: str");
    await untilCounts(editor, /4 broken/);
    await editor.gateRow("till.py:5").waitFor();
    await editor.gateRow("shop.py:10").waitFor();
    assert.equal(await editor.gateRow("old.py").count(), 0);
    await frame(editor);
  });

  step("one caller is mended by hand, and Tab mends three more files", async ({ editor }) => {
    await editor.gateRow("cart.py:5").click();
    await untilText(editor, "def subtotal");
    await editor.focusEditor();
    await pressAll(editor, "End", "ArrowLeft");
    await frame(editor);
    await editor.type(", cart.currency");
    for (const [place, drawn, result] of [
      ["mail.py:5", ", sale.currency", "money(sale.total, sale.currency)"],
      ["refund.py:7", "order.currency,", "        order.currency,"],
      ["till.py:5", ", bill.currency", "money(bill.total, bill.currency)"],
    ]) {
      await untilDrawn(editor, `Tab: ${place.split(":")[0]}`);
      await frame(editor);
      await editor.press("Tab");
      await untilDrawn(editor, "Tab accepts");
      await untilDrawn(editor, drawn);
      await frame(editor);
      await editor.press("Tab");
      await untilText(editor, result);
    }
    await untilCounts(editor, /^$/);
    await frame(editor);
  });

  step("Tab still indents, and Escape dismisses for good", async ({ editor }) => {
    await editor.open("shop.py", 10);
    await pressAll(editor, "Home", ...Array(9).fill("ArrowRight"));
    await editor.type("_text");
    await untilCounts(editor, /4 next edits/);
    await pressAll(editor, "ArrowDown", "Home", "Tab");
    await untilText(editor, "        return f");
    await pressAll(editor, "Shift+Tab", "End");
    await untilDrawn(editor, "Tab: cart.py");
    await editor.press("Tab");
    await untilDrawn(editor, "Tab accepts");
    await editor.screenshot("next edit, a rename");
    await editor.press("Escape");
    await untilCounts(editor, /3 next edits/);
    await pressAll(editor, "End", "Space");
    await untilDrawn(editor, "Tab: mail.py");
  });

  step("Repair All is one diff and one Undo", async ({ editor }) => {
    await editor.command("AI LSP: Repair All");
    await editor.untilTab("Repair All");
    await editor.editorButton("Apply").waitFor();
    await editor.screenshot("next edit, repair all");
    await editor.editorButton("Apply").click();
    await untilCounts(editor, /1 broken(?!.*next)/);
    await editor.open("mail.py", 5);
    await untilText(editor, "money_text(sale");
    await editor.press("ControlOrMeta+z");
    await untilCounts(editor, /4 broken.*3 next edits/);
    assert.deepEqual(await editor.drawnFindings(), []);
  });

  step("each is a quick fix too, beside Fix This Error", async ({ editor }) => {
    await editor.open("mail.py", 1);
    await editor.press("ControlOrMeta+.");
    const actions = editor.page.locator(".action-widget .monaco-list-row");
    await actions.filter({ hasText: "Fix this error with AI LSP" }).waitFor();
    await actions.filter({ hasText: "Replace money with money_text" }).waitFor();
    await editor.press("Enter");
    await untilText(editor, "money_text(sale");
  });

  step("an agent's edit counts, and is not shown twice", async ({ editor, machine }) => {
    machine.changeSettings({ "workbench.colorTheme": "Light Modern" });
    writeFileSync(join(machine.project, "label.ts"), 'export const title = "tea";\n');
    await editor.command("View: Focus Problems");
    const problems = editor.page.locator(".markers-panel .monaco-list-row");
    const about = problems.filter({ hasText: "no exported member" });
    await editor.page.getByPlaceholder(/^Filter \(e\.g\. text/).fill("exported");
    await about.filter({ hasText: "AI LSP" }).waitFor();
    await editor.open("tag.ts", 3);
    await about.filter({ hasText: /ts\W*2305/ }).waitFor();
    await about.filter({ hasText: "AI LSP" }).waitFor({ state: "detached" });
    await untilDrawn(editor, "title");
    await editor.screenshot("next edit, light");
    await pressAll(editor, "Tab", "Tab");
    await untilText(editor, "console.log(title)");
    assert.match(readFileSync(join(machine.project, "tag.ts"), "utf8"), /label\)/);
  });

  step("the statistics count them, and a setting turns them off", async ({ editor, machine }) => {
    await editor.command("AI LSP: Show Statistics");
    await until("the statistics", async () => /accepted: 8/.test(await editor.visibleText()));
    machine.changeSettings({ "aiLsp.nextEdits": false });
    await untilCounts(editor, /^$/);
  });
});
