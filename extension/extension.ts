/** Wiring only. Activation returns at once; the backend starts behind it. */

import * as vscode from "vscode";
import { announceHolds } from "./approvals";
import { Backend } from "./backend";
import { registerCommands } from "./commands";
import { Interpreter } from "./interpreter";
import { Keys } from "./keys";
import { NextEdits } from "./nextEdits";
import { Problems } from "./problems";
import { relayEditorEvents } from "./relay";
import { editorOptions } from "./settings";
import { registerQuickFix } from "./tasks";
import { GateView } from "./views/gateView";
import { Reports } from "./views/reports";
import { Reviews } from "./views/reviews";
import { StatusItem } from "./views/statusItem";

let running: Backend | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("AI LSP", { log: true });
  const status = new StatusItem();
  const reports = new Reports();
  const reviews = new Reviews(reports);
  const interpreter = new Interpreter(context.workspaceState);
  const keys = new Keys(context.secrets);
  const options = () => editorOptions(context.extension, interpreter.path);
  const backend = new Backend(context, log, options, (next) => status.show(next));
  const nextEdits = new NextEdits(backend);

  context.subscriptions.push(
    log,
    status,
    reports,
    reviews,
    interpreter,
    nextEdits,
    new GateView(backend),
    new Problems(backend),
    backend.onDidStart(announceHolds),
    // A new backend knows nothing of the change that was waiting.
    backend.onDidStart(() => {
      reviews.proposal = undefined;
    }),
    registerQuickFix(),
    ...relayEditorEvents(backend, interpreter, keys, options),
    ...registerCommands({ backend, interpreter, keys, log, nextEdits, reports, reviews, status }),
  );
  running = backend;
  void backend.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
