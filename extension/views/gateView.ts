/** Draws the backend's rows: the symbol at the cursor, its callers, and the recent verdicts. */

import * as vscode from "vscode";
import type { Backend } from "../backend";
import { type Row, symbolRows, verdictRows, verdictsChanged } from "../protocol";
import { activeCursor } from "../relay";

const CURSOR_REST_MS = 300;

const ICONS: Partial<Record<Row["kind"], [icon: string, colour?: string]>> = {
  symbol: ["symbol-method"],
  caller: ["call-incoming"],
  finding: ["error", "errorForeground"],
  PASS: ["pass", "testing.iconPassed"],
  HOLD: ["circle-slash", "testing.iconFailed"],
  UNCHECKED: ["question"],
};

export class GateView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("aiLsp.gate", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable[];
  private symbol: Row[] = [];
  private probing: vscode.CancellationTokenSource | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly backend: Backend) {
    const probeSoon = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.probe(), CURSOR_REST_MS);
    };
    this.subscriptions = [
      this.view,
      this.changed,
      backend.onDidStart((client) => {
        client.hear(verdictsChanged, () => this.changed.fire());
        this.changed.fire();
        probeSoon();
      }),
      this.view.onDidChangeVisibility(probeSoon),
      vscode.window.onDidChangeActiveTextEditor(probeSoon),
      vscode.window.onDidChangeTextEditorSelection(probeSoon),
    ];
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (row) return row.children;
    return [...this.symbol, ...((await this.backend.client?.ask(verdictRows)) ?? [])];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    const isOpen = row.kind === "section" || row.held !== null;
    const item = new vscode.TreeItem(
      row.label,
      row.children.length === 0 ? None : isOpen ? Expanded : Collapsed,
    );
    item.description = row.description;
    if (row.tooltip) item.tooltip = row.tooltip;
    if (row.held) item.contextValue = "held";
    const [icon, colour] = ICONS[row.kind] ?? [];
    if (icon) {
      item.iconPath = new vscode.ThemeIcon(
        icon,
        colour ? new vscode.ThemeColor(colour) : undefined,
      );
    }
    if (row.link) {
      const place = new vscode.Position(row.link.line - 1, row.link.column - 1);
      const target = [
        vscode.Uri.parse(row.link.uri),
        { selection: new vscode.Range(place, place) },
      ];
      item.command = { title: "Open", command: "vscode.open", arguments: target };
    }
    return item;
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  /** Asked apart from the verdicts, so that a slow checker never delays those. */
  private async probe(): Promise<void> {
    const { client } = this.backend;
    const cursor = client && activeCursor(client);
    this.probing?.cancel();
    if (!client || !cursor || !this.view.visible) return;
    this.probing = new vscode.CancellationTokenSource();
    const { token } = this.probing;
    const rows = await client.ask(symbolRows, cursor, token).catch(() => []);
    if (token.isCancellationRequested) return;
    this.symbol = rows;
    this.changed.fire();
  }
}
