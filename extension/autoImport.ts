/** Makes a suggestion and its import one undo step, which a workspace edit cannot be. */

import * as vscode from "vscode";
import type { WorkspaceMiddleware } from "vscode-languageclient/node";

/** The same as in server/auto_import.py. */
const LABEL = "Add import";
/** The editor refuses an edit that a key has overtaken. The import's place stays the same. */
const ATTEMPTS = 20;

export const applyWithLastEdit: WorkspaceMiddleware["handleApplyEdit"] = async (params, next) => {
  const [uri, edits] = Object.entries(params.edit.changes ?? {})[0] ?? [];
  const editor = vscode.window.activeTextEditor;
  if (params.label === LABEL && edits && editor && editor.document.uri.toString() === uri) {
    const insert = (builder: vscode.TextEditorEdit) => {
      for (const { range, newText } of edits)
        builder.insert(new vscode.Position(range.start.line, range.start.character), newText);
    };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (await editor.edit(insert, { undoStopBefore: false, undoStopAfter: true }))
        return { applied: true };
    }
  }
  return next(params, new vscode.CancellationTokenSource().token);
};
