/** Draws an edit with decorations: the old text struck out, and the new beside it. */

import * as vscode from "vscode";

const colour = (name: string) => new vscode.ThemeColor(name);
const GAP = 3;

export class EditPreview implements vscode.Disposable {
  private readonly removed = vscode.window.createTextEditorDecorationType({
    backgroundColor: colour("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  private readonly added = vscode.window.createTextEditorDecorationType({
    overviewRulerColor: colour("editorOverviewRuler.addedForeground"),
    after: {
      backgroundColor: colour("diffEditor.insertedTextBackground"),
      color: colour("editor.foreground"),
    },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: { color: colour("editorCodeLens.foreground"), fontStyle: "italic" },
  });

  /** With no edits and no hint, it clears the editor. */
  draw(
    editor: vscode.TextEditor,
    edits: vscode.TextEdit[],
    reason: string,
    hint?: [line: number, text: string],
  ) {
    const hoverMessage = new vscode.MarkdownString().appendText(reason);
    editor.setDecorations(
      this.removed,
      edits.map(({ range }) => ({ range, hoverMessage })).filter(({ range }) => !range.isEmpty),
    );
    editor.setDecorations(
      this.added,
      edits.flatMap((edit) => newText(editor, edit)).map((it) => ({ ...it, hoverMessage })),
    );
    const end = hint && editor.document.lineAt(hint[0]).range.end;
    editor.setDecorations(this.hint, end ? [textAt(end, hint[1], GAP)] : []);
  }

  dispose(): void {
    for (const type of [this.removed, this.added, this.hint]) type.dispose();
  }
}

/** A decoration cannot add lines, so several stand in a column to the right of the old ones. */
function newText(editor: vscode.TextEditor, { range, newText }: vscode.TextEdit) {
  if (!newText.includes("\n")) return newText ? [textAt(range.end, newText)] : [];
  const { document } = editor;
  const tab = " ".repeat(Number(editor.options.tabSize));
  const spaced = (text: string) => text.replaceAll("\t", tab);
  const [first, last] = [document.lineAt(range.start.line), document.lineAt(range.end.line)];
  const before = first.text.slice(0, range.start.character);
  const lines = spaced(before + newText + last.text.slice(range.end.character)).split(/\r?\n/);
  const margin = Math.min(...lines.filter((it) => it.trim()).map((it) => it.search(/\S/)));
  const rows = lines.map((line) => line.slice(margin));
  const room = document.lineCount - first.lineNumber;
  if (rows.length > room) rows.push(rows.splice(room - 1).join(" ⏎ "));
  const beside = rows.map((_, index) => document.lineAt(first.lineNumber + index));
  const column = Math.max(...beside.map(({ text }) => spaced(text).length)) + GAP;
  const width = Math.max(...rows.map((row) => row.length));
  return beside.map(({ range, text }, index) =>
    textAt(range.end, (rows[index] ?? "").padEnd(width), column - spaced(text).length),
  );
}

function textAt(place: vscode.Position, text: string, gap = 0): vscode.DecorationOptions {
  // The editor would collapse ordinary spaces.
  const after = { contentText: text.replaceAll(" ", "\u00a0"), margin: `0 0 0 ${gap}ch` };
  return { range: new vscode.Range(place, place), renderOptions: { after } };
}
