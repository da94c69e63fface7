/** Tells the backend about the changes in the editor that standard LSP does not carry. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Backend } from "./backend";
import type { Interpreter } from "./interpreter";
import type { Keys } from "./keys";
import {
  activeDocument,
  type Cursor,
  cursorMoved,
  type EditorOptions,
  keysChanged,
  optionsChanged,
  SCHEMES,
} from "./protocol";
import { SECTION, whenWritten } from "./settings";

export function relayEditorEvents(
  backend: Backend,
  interpreter: Interpreter,
  keys: Keys,
  options: () => EditorOptions,
): vscode.Disposable[] {
  let sentOptions = "";
  let lastEdit = "";

  async function sendActiveDocument(): Promise<void> {
    // No event says that a rival has become active.
    if (sentOptions !== JSON.stringify(options())) return sendOptions();
    const cursor = backend.client && activeCursor(backend.client);
    if (cursor) await backend.client?.sendNotification(activeDocument, cursor);
  }

  async function sendOptions(): Promise<void> {
    await whenWritten();
    const settings = options();
    sentOptions = JSON.stringify(settings);
    await backend.client?.sendNotification(optionsChanged, { settings });
    await sendActiveDocument();
  }

  async function sendKeys(): Promise<void> {
    await backend.client?.sendNotification(keysChanged, await keys.all());
  }

  /** Typing moves the cursor too, and leaves a suggestion in play. */
  async function sendMoveWithoutEdit({ textEditor }: vscode.TextEditorSelectionChangeEvent) {
    if (textEditor !== vscode.window.activeTextEditor) return;
    const edit = `${textEditor.document.version} ${textEditor.document.uri}`;
    const isMove = edit === lastEdit;
    lastEdit = edit;
    if (isMove) await backend.client?.sendNotification(cursorMoved);
  }

  // A pull or a switch of branches may bring new exclusions.
  const projectFiles = vscode.workspace.createFileSystemWatcher("**/ai-lsp.toml");

  return [
    projectFiles,
    projectFiles.onDidCreate(sendOptions),
    projectFiles.onDidChange(sendOptions),
    projectFiles.onDidDelete(sendOptions),
    backend.onDidStart(sendKeys),
    keys.onDidChange(sendKeys),
    // The options may have changed during the handshake.
    backend.onDidStart(sendOptions),
    interpreter.onDidChange(sendOptions),
    vscode.workspace.onDidGrantWorkspaceTrust(sendOptions),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(SECTION)) await sendOptions();
    }),
    vscode.window.onDidChangeActiveTextEditor(sendActiveDocument),
    vscode.window.onDidChangeTextEditorSelection(sendMoveWithoutEdit),
  ];
}

export function activeCursor(client: LanguageClient): Cursor | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !SCHEMES.includes(editor.document.uri.scheme)) return undefined;
  return {
    uri: client.code2ProtocolConverter.asUri(editor.document.uri),
    position: client.code2ProtocolConverter.asPosition(editor.selection.active),
  };
}
