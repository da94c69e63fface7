/** Wiring only. Activation returns at once; the backend starts behind it. */

import * as vscode from "vscode";
import { Backend } from "./backend";
import { registerCommands } from "./commands";
import { Interpreter } from "./interpreter";
import { relayEditorEvents } from "./relay";
import { editorOptions } from "./settings";
import { Reports } from "./views/reports";
import { StatusItem } from "./views/statusItem";

let running: Backend | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("AI LSP", { log: true });
  const status = new StatusItem();
  const reports = new Reports();
  const interpreter = new Interpreter(context.workspaceState);
  const options = () => editorOptions(context.extension, interpreter.path);
  const backend = new Backend(context, log, options, (next) => status.show(next));

  context.subscriptions.push(
    log,
    status,
    reports,
    interpreter,
    ...relayEditorEvents(backend, interpreter, options),
    ...registerCommands({ backend, interpreter, log, reports, status }),
  );
  running = backend;
  void backend.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
