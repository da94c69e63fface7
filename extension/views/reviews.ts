/**
 * Shows a change as a diff above its evidence, with its findings on the proposed lines.
 *
 * One review is open at a time, so the button above a diff is always about that diff.
 */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { HeldEdit, Review } from "../protocol";
import { type Reports, SCHEME } from "./reports";

const EVIDENCE = "Evidence";

interface OpenReview {
  review: Review;
  edit?: HeldEdit;
  /** The findings of each proposed text, by its address. */
  marks: Map<string, Review["changes"][number]["marks"]>;
}

export class Reviews implements vscode.Disposable {
  private readonly finding = vscode.window.createTextEditorDecorationType({
    textDecoration: "underline wavy var(--vscode-editorError-foreground)",
    overviewRulerColor: new vscode.ThemeColor("editorError.foreground"),
    after: { color: new vscode.ThemeColor("editorError.foreground"), margin: "0 0 0 2em" },
  });
  private readonly subscriptions = [
    this.finding,
    vscode.window.onDidChangeVisibleTextEditors(() => this.drawFindings()),
    vscode.window.tabGroups.onDidChangeTabs(() => this.offerButton()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.offerButton()),
  ];
  private current: OpenReview | undefined;
  private count = 0;
  private latestProposal: Review | undefined;

  constructor(private readonly reports: Reports) {}

  /** The newest result of a task or a rewrite, until it is applied. Its diff may be closed. */
  get proposal(): Review | undefined {
    return this.latestProposal;
  }

  set proposal(review: Review | undefined) {
    this.latestProposal = review;
    setContext("hasProposal", review !== undefined);
    setContext("canApply", review?.action === "apply");
  }

  /** The held edit that the user is looking at. */
  get heldEdit(): HeldEdit | undefined {
    return this.inFront()?.edit;
  }

  async show(review: Review, edit?: HeldEdit): Promise<void> {
    await this.close();
    const marks: OpenReview["marks"] = new Map();
    this.current = { review, edit, marks };
    // The editor caches documents, so no address is used twice.
    const serial = ++this.count;
    const pairs = review.changes.map((change) => {
      const file = vscode.Uri.parse(change.uri);
      const side = (name: string, text: string | null) =>
        this.reports.provide(file.with({ query: `${name}-${serial}` }), text ?? "");
      const after = side("after", change.after);
      marks.set(after.toString(), change.marks);
      return [file, side("before", change.before), after] as const;
    });
    const [first] = pairs;
    if (first && pairs.length === 1) {
      const [file, before, after] = first;
      const name = `${review.title}: ${basename(file.fsPath)}`;
      await vscode.commands.executeCommand("vscode.diff", before, after, name, { preview: false });
      await wrapLines(after);
    } else if (first) {
      await vscode.commands.executeCommand("vscode.changes", review.title, pairs);
    }
    if (review.evidence)
      await this.reports[first ? "showBelow" : "show"](EVIDENCE, review.evidence);
    this.drawFindings();
    this.offerButton();
  }

  /** Closes the open review. With `only`, it leaves any other one alone. */
  async close(only?: Review): Promise<void> {
    if (only && only !== this.current?.review) return;
    const { tabGroups } = vscode.window;
    const tabs = tabGroups.all.flatMap((group) => group.tabs).filter((tab) => this.owns(tab));
    this.current = undefined;
    await tabGroups.close(tabs);
    this.reports.forgetFiles();
    this.offerButton();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private owns({ label, input }: vscode.Tab): boolean {
    if (!this.current) return false;
    if (input instanceof vscode.TabInputText) {
      return input.uri.scheme === SCHEME && label === EVIDENCE;
    }
    if (input instanceof vscode.TabInputTextDiff) {
      return this.current.marks.has(input.modified.toString());
    }
    // The stable API has no type for the tab of several diffs.
    return label.startsWith(this.current.review.title);
  }

  private inFront(): OpenReview | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab && this.owns(tab) ? this.current : undefined;
  }

  private offerButton(): void {
    setContext("reviewAction", this.inFront()?.review.action ?? "");
  }

  private drawFindings(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const marks = this.current?.marks.get(document.uri.toString());
      const decorations = marks?.map(({ line, message }) => {
        const text = document.lineAt(Math.min(line, document.lineCount) - 1);
        const start = text.range.start.translate(0, text.firstNonWhitespaceCharacterIndex);
        return {
          range: text.range.with(start),
          hoverMessage: new vscode.MarkdownString().appendText(message),
          renderOptions: { after: { contentText: message.split("\n")[0] } },
        };
      });
      if (decorations) editor.setDecorations(this.finding, decorations);
    }
  }
}

/** Wraps the active diff, so that nothing is approved that lay beyond the window's edge. */
async function wrapLines(uri: vscode.Uri): Promise<void> {
  const settings = vscode.workspace.getConfiguration(
    "",
    await vscode.workspace.openTextDocument(uri),
  );
  const ofDiffs = settings.get("diffEditor.wordWrap");
  const wrapping = ofDiffs === "inherit" ? settings.get("editor.wordWrap") : ofDiffs;
  if (wrapping === "off") await vscode.commands.executeCommand("editor.action.toggleWordWrap");
}

function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `aiLsp.${name}`, value);
}
