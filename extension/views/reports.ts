/** Shows text from the backend as read-only documents. */

import * as vscode from "vscode";

export const SCHEME = "ai-lsp";

export class Reports implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.changed.event,
    provideTextDocumentContent: (uri) => this.texts.get(uri.toString()) ?? "",
  });

  /** The address of a document with this text, named like `source`. */
  provide(source: vscode.Uri, text: string): vscode.Uri {
    const uri = source.with({ scheme: SCHEME });
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  /** Drops the texts of the diffs, which may be large. Only their addresses have a query. */
  forgetFiles(): void {
    for (const address of this.texts.keys()) {
      if (vscode.Uri.parse(address).query) this.texts.delete(address);
    }
  }

  /** Opens the text as plain text, with its lines wrapped. */
  async show(title: string, text: string): Promise<void> {
    const uri = this.provide(vscode.Uri.from({ scheme: SCHEME, path: title }), text);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, "ai-lsp-report");
    await vscode.window.showTextDocument(document);
  }

  /** The same below the active editor, which keeps its width and the focus. */
  async showBelow(title: string, text: string): Promise<void> {
    await vscode.commands.executeCommand("workbench.action.newGroupBelow");
    await this.show(title, text);
    await vscode.commands.executeCommand("workbench.action.focusAboveGroup");
  }

  dispose(): void {
    this.provider.dispose();
    this.changed.dispose();
  }
}
