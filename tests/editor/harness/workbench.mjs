/** The editor's window, as a user sees and works it. Only this file knows the page's selectors. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/steps/run.mjs";
import { FIRST_START_SECONDS, until } from "./until.mjs";

const EDITOR = ".editor-group-container.active .monaco-editor";
const GHOST = ":is(.ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text):visible";
const STATUS = '[id="ai-lsp.ai-lsp.status"]';
const PICKER = ".quick-input-widget";
const BRIEFLY = { timeout: 10_000 };

export class Workbench {
  constructor(page, project) {
    this.page = page;
    this.project = project;
  }

  async press(key) {
    await this.page.keyboard.press(key);
    await this.#untilPainted();
  }

  async type(text) {
    await this.page.keyboard.type(text, { delay: 20 });
    await this.#untilPainted();
  }

  /** The editor draws in the next frame. Until then, the page shows what was there before a key. */
  #untilPainted() {
    return this.page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    });
  }

  /** Presses Escape until nothing is suggested. The first press may only close the suggest list. */
  dismiss() {
    return until("the suggestions to go", async () => {
      await this.press("Escape");
      return !(await this.ghostText()) && !(await this.suggestList.count());
    });
  }

  /** A new editor loads its ghost text part once it is idle, and misses keys until then. */
  async typeForGhostText(text) {
    await this.type(text);
    await until("ghost text", async () => {
      if (await until("", () => this.ghostText(), 3).catch(() => false)) return true;
      if ((await this.status()).includes(": working")) return false;
      await this.press("Backspace");
      await this.type(text.at(-1));
      return false;
    });
  }

  /** An editor that opens meanwhile takes the focus and closes the palette, so it tries again. */
  async command(title) {
    await until(`the command ${title}`, async () => {
      await this.press("F1");
      try {
        await this.enter(`>${title}`, BRIEFLY);
        await this.pick(title, BRIEFLY);
        return true;
      } catch {
        return false;
      }
    });
  }

  /** Puts text into the open picker or input box. */
  enter(text, options) {
    const input = this.page.locator(`${PICKER} input:is([type=text], [type=password])`);
    return input.fill(text, options);
  }

  pick(label, options) {
    return this.page
      .locator(`${PICKER} .monaco-list-row .label-name`)
      .filter({ hasText: label })
      .first()
      .click(options);
  }

  async menu(label) {
    await this.page.locator(STATUS).click();
    if (label) await this.pick(label);
    else await this.page.locator(PICKER).getByText("Restart").waitFor();
  }

  /** Opens a file of the project with the cursor at the end of a line. */
  async open(name, line) {
    const explorer = this.page.locator(".explorer-folders-view");
    if (!(await explorer.isVisible())) await this.command("View: Show Explorer");
    await explorer.getByText(name, { exact: true }).dblclick();
    await this.page.locator(`${EDITOR}.focused[data-uri$="/${name}"]`).waitFor();
    await this.press("Control+g");
    await this.enter(`:${line}`);
    await this.press("Enter");
    await this.page.locator(`${EDITOR}.focused`).waitFor();
    await this.press("End");
  }

  async newFile(language) {
    await this.command("File: New Untitled Text File");
    await this.page.locator(`${EDITOR}.focused[data-uri^="untitled:"]`).waitFor();
    await this.command("Change Language Mode");
    await this.enter(language);
    await this.pick(language);
    await this.page.locator(`${EDITOR}.focused`).waitFor();
  }

  /** Saves the active editor, which must have changes, and returns the file's text. */
  async save(name) {
    const read = () => readFileSync(join(this.project, name), "utf8");
    const before = read();
    await this.press("ControlOrMeta+s");
    return until(`${name} to be saved`, () => read() !== before && read());
  }

  /** The visible lines of the active editor, in no particular order. */
  async visibleText() {
    const lines = await this.page.locator(`${EDITOR} .view-line`).allTextContents();
    return plain(lines.join("\n"));
  }

  async ghostText() {
    return plain((await this.page.locator(GHOST).allTextContents()).join(""));
  }

  /** The status item's label, then its tooltip. */
  async status() {
    const item = this.page.locator(STATUS);
    return (await item.count()) ? await item.getAttribute("aria-label") : "";
  }

  /** What the status bar counts as broken and as next edits. */
  async brokenCounts() {
    const items = this.page.locator('[id="ai-lsp.ai-lsp.broken"]:visible');
    return plain((await items.allTextContents()).join(""));
  }

  /** Gives up at once if the backend stops, unless that is what the pattern asks for. */
  async untilStatus(pattern, seconds) {
    let last;
    const probe = async () => {
      last = await this.status();
      if (pattern.test(last)) return last;
      if (last.includes("AI LSP: stopped")) throw new Error("The backend stopped.");
      return false;
    };
    return until(`the status ${pattern}`, probe, seconds).catch((error) => {
      throw new Error(`${error.message} It says: ${last}`);
    });
  }

  untilStarted() {
    return this.untilStatus(/: (ready|off|file)/, FIRST_START_SECONDS);
  }

  untilGhostText(text) {
    return until(`the ghost text ${text}`, async () => (await this.ghostText()) === text);
  }

  /** Waits for ghost text that has passed, and returns it. */
  async untilPassed() {
    await this.untilStatus(/: PASS/);
    return until("ghost text", () => this.ghostText());
  }

  get suggestList() {
    return this.page.locator(".suggest-widget.visible .monaco-list-row.focused");
  }

  /** Clicks a notification's button. In the list, because a toast hides itself after a while. */
  async answer(text, button) {
    await this.command("Notifications: Show Notifications");
    const notification = this.page
      .locator(".notifications-center .notification-list-item")
      .filter({ hasText: text });
    await notification.getByRole("button", { name: button, exact: true }).click();
    await this.command("Notifications: Clear All Notifications");
  }

  /** Answers the open input box, once it shows this prompt. */
  async reply(prompt, text) {
    await this.page.locator(PICKER).getByText(prompt).first().waitFor();
    await this.enter(text);
    await this.press("Enter");
  }

  untilNotified(text) {
    return this.page.locator(".notification-toast").filter({ hasText: text }).first().waitFor();
  }

  gateRow(text) {
    return this.page.locator(".sidebar .monaco-list-row").filter({ hasText: text }).first();
  }

  /** Waits for a tab with this title. */
  untilTab(title) {
    return this.page.locator(".tab").filter({ hasText: title }).first().waitFor();
  }

  /** A button above the active editor. */
  editorButton(label) {
    return this.page.locator(".editor-group-container.active .editor-actions").getByText(label);
  }

  /** Whether all of this word lies within the diff's proposed side, without any scrolling. */
  async isInSight(word) {
    const side = this.page.locator(".editor.modified");
    const [frame, box] = await Promise.all(
      [side, side.locator(".view-line span span").filter({ hasText: word }).first()].map((each) =>
        each.boundingBox(),
      ),
    );
    return (
      box.x + box.width <= frame.x + frame.width && box.y + box.height <= frame.y + frame.height
    );
  }

  /** The findings that are drawn after the lines of a diff. */
  drawnFindings() {
    return this.page
      .locator('.view-line [class*="TextEditorDecorationType"]')
      .evaluateAll((all) =>
        all.map((each) => getComputedStyle(each, "::after").content).filter((it) => it !== "none"),
      );
  }

  untilNoProgress(seconds) {
    const progress = this.page.locator('[id="status.progress"]').filter({ hasText: "AI LSP" });
    return until("the downloads to end", async () => !(await progress.isVisible()), seconds);
  }

  async focusEditor() {
    await this.command("View: Focus Active Editor Group");
    await this.page.locator(`${EDITOR}.focused`).waitFor();
  }

  /** Hovers over the status item until its tooltip shows this text, letter for letter. */
  async untilTooltip(text) {
    await this.page.mouse.move(0, 0);
    await this.page.locator(STATUS).hover();
    await this.page.locator(".workbench-hover").filter({ hasText: text }).waitFor();
  }

  screenshot(name) {
    return this.page.screenshot({ path: join(ROOT, "dist/screenshots", `${name}.png`) });
  }
}

function plain(text) {
  return text.replaceAll("\u00a0", " ");
}
