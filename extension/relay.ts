/** Tells the backend about the changes in the editor that standard LSP does not carry. */

import * as vscode from "vscode";
import type { Backend } from "./backend";
import { SCHEMES } from "./client";
import type { Interpreter } from "./interpreter";
import { activeDocument, type EditorOptions, optionsChanged } from "./protocol";
import { SECTION } from "./settings";

export function relayEditorEvents(
  backend: Backend,
  interpreter: Interpreter,
  options: () => EditorOptions,
): vscode.Disposable[] {
  async function sendActiveDocument(): Promise<void> {
    const { client } = backend;
    const editor = vscode.window.activeTextEditor;
    if (!client || !editor || !SCHEMES.includes(editor.document.uri.scheme)) return;
    await client.sendNotification(activeDocument, {
      uri: client.code2ProtocolConverter.asUri(editor.document.uri),
      position: client.code2ProtocolConverter.asPosition(editor.selection.active),
    });
  }

  async function sendOptions(): Promise<void> {
    await backend.client?.sendNotification(optionsChanged, { settings: options() });
    await sendActiveDocument();
  }

  return [
    // The options may have changed during the handshake.
    backend.onDidStart(sendOptions),
    interpreter.onDidChange(sendOptions),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(SECTION)) await sendOptions();
    }),
    vscode.window.onDidChangeActiveTextEditor(sendActiveDocument),
  ];
}
