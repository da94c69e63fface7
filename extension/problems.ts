/** The backend's errors in the Problems panel, except those that another extension shows there. */

import * as vscode from "vscode";
import type { Backend } from "./backend";
import { diagnosticsChanged } from "./protocol";

const SOURCE = "AI LSP";

export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection(SOURCE);
  private readonly reported = new Map<string, vscode.Diagnostic[]>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(backend: Backend) {
    this.subscriptions = [
      this.collection,
      backend.onDidStart((client) => {
        this.reported.clear();
        this.collection.clear();
        client.hear(diagnosticsChanged, ({ uri, diagnostics }) => {
          const convert = client.protocol2CodeConverter;
          const file = convert.asUri(uri);
          const errors = diagnostics.map((each) => convert.asDiagnostic(each));
          this.reported.set(file.toString(), errors);
          this.show(file);
        });
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        for (const uri of uris) this.show(uri);
      }),
    ];
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private show(uri: vscode.Uri): void {
    const ours = this.reported.get(uri.toString());
    if (!ours) return;
    const theirs = vscode.languages
      .getDiagnostics(uri)
      .filter((it) => it.source !== SOURCE && it.severity === vscode.DiagnosticSeverity.Error);
    const wanted = ours.filter(({ range }) => !theirs.some((it) => it.range.intersection(range)));
    const shown = this.collection.get(uri) ?? [];
    // Setting them raises the event that calls this.
    if (wanted.length !== shown.length || wanted.some((each, index) => each !== shown[index]))
      this.collection.set(uri, wanted);
  }
}
