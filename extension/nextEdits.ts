/** Leads the user to the backend's next edit: Tab jumps there, and Tab again accepts it. */

import * as vscode from "vscode";
import type { Backend } from "./backend";
import type { Client } from "./client";
import * as protocol from "./protocol";
import { BrokenItem } from "./views/brokenItem";
import { EditPreview } from "./views/editPreview";

/** How long a key waits for the backend to name the edit that it is meant for. */
const PATIENCE_MS = 1500;

interface NextEdit {
  id: string;
  reason: string;
  uri: vscode.Uri;
  /** Of the document, or null while the backend takes it for closed. */
  version: number | null;
  edits: vscode.TextEdit[];
  range: vscode.Range;
}

export class NextEdits implements vscode.Disposable {
  private readonly preview = new EditPreview();
  private readonly item = new BrokenItem();
  private readonly subscriptions: vscode.Disposable[];
  private next: NextEdit | undefined;
  /** Where Tab has put the cursor. There it does not indent, even at the start of a line. */
  private landing: vscode.Position | undefined;
  private presses = Promise.resolve();
  private isPressed = false;
  private onNews = () => {};

  constructor(private readonly backend: Backend) {
    this.subscriptions = [
      this.preview,
      this.item,
      backend.onDidStart((client) => {
        this.take(client, { errors: 0, edits: 0, next: null });
        client.hear(protocol.nextEditsChanged, (state) => this.take(client, state));
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
      vscode.window.onDidChangeTextEditorSelection(() => this.draw()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme !== "file" || contentChanges.length === 0) return;
        this.next = this.landing = undefined;
        this.draw();
      }),
    ];
  }

  /** Tab. Keys come faster than a file opens, so each waits for the one before it. */
  advance(): Promise<void> {
    const press = async () => {
      const editor = vscode.window.activeTextEditor;
      // The editor learns late that Tab is no longer ours.
      if (!editor || !this.takesTab(editor)) return vscode.commands.executeCommand<void>("tab");
      this.isPressed = true;
      try {
        await (this.isAtEdit(editor) ? this.accept(editor) : this.jump());
      } finally {
        this.isPressed = false;
        this.draw();
      }
    };
    this.presses = this.presses.then(press, press);
    return this.presses;
  }

  /** The command, which also brings back the edits that Escape has put away. */
  async goToNext(client: Client): Promise<void> {
    if (!this.next) await this.untilNews(client.tell(protocol.offerEdits, { isWanted: true }));
    if (!this.next) throw new Error("No next edit is waiting.");
    await this.jump();
    this.draw();
  }

  /** Escape. At an edit it dismisses that one, and elsewhere it puts all of them away. */
  async dismiss(): Promise<void> {
    const [{ client }, editor] = [this.backend, vscode.window.activeTextEditor];
    if (this.next && editor && this.isAtEdit(editor))
      await client?.tell(protocol.dismissEdit, { id: this.next.id });
    else await client?.tell(protocol.offerEdits, { isWanted: false });
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private take(client: Client, state: protocol.NextEdits): void {
    const convert = client.protocol2CodeConverter;
    const edits = state.next?.edit.edits.map((each) => convert.asTextEdit(each)) ?? [];
    this.next = undefined;
    if (state.next && edits[0]) {
      const { id, reason, edit } = state.next;
      const { uri, version = null } = edit.textDocument;
      this.next = { id, reason, uri: convert.asUri(uri), version, edits, range: edits[0].range };
    }
    this.item.show(state);
    this.onNews();
    this.draw();
  }

  private async jump(): Promise<void> {
    if (!this.next) return;
    const { uri, range } = this.next;
    const selection = new vscode.Range(range.start, range.start);
    const editor = await vscode.window.showTextDocument(uri, { selection, preview: false });
    this.landing = range.start;
    if (!this.editsIn(editor)) await this.untilNews();
  }

  private async accept(editor: vscode.TextEditor): Promise<void> {
    const edits = this.editsIn(editor) ?? [];
    await this.untilNews(
      editor.edit((builder) => {
        for (const { range, newText } of edits) builder.replace(range, newText);
      }),
    );
    // The editor selects what replaces an empty range.
    this.landing = editor.selection.end;
    editor.selection = new vscode.Selection(this.landing, this.landing);
  }

  private async untilNews(cause?: Thenable<unknown>): Promise<void> {
    const news = new Promise<void>((resolve) => {
      this.onNews = resolve;
      setTimeout(resolve, PATIENCE_MS);
    });
    await Promise.all([cause, news]);
  }

  /** The next edit, if it is about exactly the text in this editor. */
  private editsIn({ document }: vscode.TextEditor): vscode.TextEdit[] | undefined {
    const { uri, version, edits } = this.next ?? {};
    return `${uri}` === `${document.uri}` && version === document.version ? edits : undefined;
  }

  private isAtEdit(editor: vscode.TextEditor): boolean {
    return !!this.editsIn(editor) && !!this.next?.range.contains(editor.selection.active);
  }

  private takesTab({ document, selection }: vscode.TextEditor): boolean {
    const { line, character } = selection.active;
    const wouldIndent = character <= document.lineAt(line).firstNonWhitespaceCharacterIndex;
    const isOurs = !wouldIndent || !!this.landing?.isEqual(selection.active);
    return !!this.next && document.uri.scheme === "file" && selection.isEmpty && isOurs;
  }

  private draw(): void {
    const active = vscode.window.activeTextEditor;
    const takesTab = !!active && this.takesTab(active);
    for (const editor of vscode.window.visibleTextEditors) {
      const hint = takesTab && editor === active ? this.hint(editor) : undefined;
      this.preview.draw(editor, this.editsIn(editor) ?? [], this.next?.reason ?? "", hint);
    }
    setContext("tabLeadsToEdit", takesTab || this.isPressed);
    setContext("showsNextEdit", takesTab || !!(active && this.editsIn(active)));
  }

  private hint(editor: vscode.TextEditor): [line: number, text: string] | undefined {
    if (!this.next) return undefined;
    const { uri, range } = this.next;
    const file = this.editsIn(editor) ? "line " : `${uri.path.split("/").pop()}:`;
    const text = this.isAtEdit(editor) ? "Tab accepts" : `Tab: ${file}${range.start.line + 1}`;
    return [editor.selection.active.line, text];
  }
}

const contexts = new Map<string, boolean>();

/** It is called at every key, and seldom with news. */
function setContext(name: string, value: boolean): void {
  if (contexts.get(name) === value) return;
  contexts.set(name, value);
  void vscode.commands.executeCommand("setContext", `aiLsp.${name}`, value);
}
