/** Tells the backend about the changes in the editor that standard LSP does not carry. */

import * as vscode from "vscode";
import type { Backend } from "./backend";
import type { Client } from "./client";
import type { Interpreter } from "./interpreter";
import type { Keys } from "./keys";
import {
  activeDocument,
  type Cursor,
  cursorCount,
  cursorMoved,
  type EditorOptions,
  keysChanged,
  optionsChanged,
  SCHEMES,
} from "./protocol";
import { RIVAL_SECTION } from "./rival";
import { SECTION, whenWritten } from "./settings";

const NO_CURSOR: Cursor = { uri: "", position: { line: 0, character: 0 } };

export function relayEditorEvents(
  backend: Backend,
  interpreter: Interpreter,
  keys: Keys,
  options: () => EditorOptions,
): vscode.Disposable[] {
  let lastEdit = "";
  let cursors = 1;

  async function sendActiveDocument(): Promise<void> {
    const { client } = backend;
    await sendCursorCount();
    await client?.tell(activeDocument, activeCursor(client) ?? NO_CURSOR);
  }

  async function sendCursorCount(): Promise<void> {
    const count = vscode.window.activeTextEditor?.selections.length ?? 1;
    if (count === cursors) return;
    cursors = count;
    await backend.client?.tell(cursorCount, { count });
  }

  async function sendOptions(): Promise<void> {
    await whenWritten();
    await backend.client?.tell(optionsChanged, { settings: options() });
    await sendActiveDocument();
  }

  async function sendKeys(): Promise<void> {
    await backend.client?.tell(keysChanged, await keys.all());
  }

  /** Typing moves the cursor too, and leaves a suggestion in play. */
  async function sendMoveWithoutEdit({ textEditor }: vscode.TextEditorSelectionChangeEvent) {
    if (textEditor !== vscode.window.activeTextEditor) return;
    const edit = `${textEditor.document.version} ${textEditor.document.uri}`;
    const isMove = edit === lastEdit;
    lastEdit = edit;
    if (isMove) await backend.client?.tell(cursorMoved);
  }

  // A pull or a switch of branches may bring new exclusions.
  const projectFiles = vscode.workspace.createFileSystemWatcher("**/ai-lsp.toml");

  return [
    projectFiles,
    projectFiles.onDidCreate(sendOptions),
    projectFiles.onDidChange(sendOptions),
    projectFiles.onDidDelete(sendOptions),
    backend.onDidStart((client) => client.tell(cursorCount, { count: cursors })),
    backend.onDidStart(sendKeys),
    keys.onDidChange(sendKeys),
    // The options may have changed during the handshake.
    backend.onDidStart(sendOptions),
    interpreter.onDidChange(sendOptions),
    vscode.workspace.onDidGrantWorkspaceTrust(sendOptions),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if ([SECTION, RIVAL_SECTION].some((it) => change.affectsConfiguration(it)))
        await sendOptions();
    }),
    vscode.extensions.onDidChange(sendOptions),
    vscode.window.onDidChangeActiveTextEditor(sendActiveDocument),
    vscode.window.onDidChangeTextEditorSelection(sendCursorCount),
    vscode.window.onDidChangeTextEditorSelection(sendMoveWithoutEdit),
  ];
}

export function activeCursor(client: Client): Cursor | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !SCHEMES.includes(editor.document.uri.scheme)) return undefined;
  return {
    uri: client.code2ProtocolConverter.asUri(editor.document.uri),
    position: client.code2ProtocolConverter.asPosition(editor.selection.active),
  };
}
