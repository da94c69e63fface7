/** Draws the backend's rows: the recent verdicts, and the symbol at the cursor with its callers. */

import * as vscode from "vscode";
import type { Backend } from "../backend";
import { type Row, symbolRows, verdictRows, verdictsChanged } from "../protocol";
import { activeCursor } from "../relay";

const CURSOR_REST_MS = 300;

const ICONS: Partial<Record<Row["kind"], [icon: string, colour?: string]>> = {
  symbol: ["symbol-method"],
  caller: ["call-incoming"],
  cause: ["edit"],
  finding: ["error", "errorForeground"],
  PASS: ["pass", "testing.iconPassed"],
  HOLD: ["circle-slash", "testing.iconFailed"],
  UNCHECKED: ["question"],
  approved: ["warning", "editorWarning.foreground"],
};

export class GateView implements vscode.Disposable {
  private readonly verdicts = new RowView("aiLsp.gate");
  private readonly symbol = new RowView("aiLsp.symbol");
  private readonly subscriptions: vscode.Disposable[];
  private probing: vscode.CancellationTokenSource | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly backend: Backend) {
    const probeSoon = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.probe(), CURSOR_REST_MS);
    };
    this.subscriptions = [
      this.verdicts,
      this.symbol,
      backend.onDidStart((client) => {
        client.hear(verdictsChanged, () => this.listVerdicts());
        void this.listVerdicts();
        probeSoon();
      }),
      this.verdicts.view.onDidChangeVisibility(() => this.listVerdicts()),
      this.symbol.view.onDidChangeVisibility(probeSoon),
      vscode.window.onDidChangeActiveTextEditor(probeSoon),
      vscode.window.onDidChangeTextEditorSelection(probeSoon),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async listVerdicts(): Promise<void> {
    const { client } = this.backend;
    if (!client || !this.verdicts.view.visible) return;
    this.verdicts.show(await client.ask(verdictRows).catch(() => []));
  }

  private async probe(): Promise<void> {
    const { client } = this.backend;
    const cursor = client && activeCursor(client);
    this.probing?.cancel();
    if (!client || !this.symbol.view.visible) return;
    this.probing = new vscode.CancellationTokenSource();
    const { token } = this.probing;
    const rows = cursor ? await client.ask(symbolRows, cursor, token).catch(() => []) : [];
    if (!token.isCancellationRequested) this.symbol.show(rows);
  }
}

class RowView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private rows: Row[] = [];
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  show(rows: Row[]): void {
    this.rows = rows;
    this.changed.fire();
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(
      row.label,
      row.children.length === 0 ? None : row.isOpen ? Expanded : Collapsed,
    );
    item.description = row.description;
    if (row.tooltip) item.tooltip = row.tooltip;
    const [icon, colour] = ICONS[row.kind] ?? [];
    if (icon) {
      item.iconPath = new vscode.ThemeIcon(
        icon,
        colour ? new vscode.ThemeColor(colour) : undefined,
      );
    }
    if (row.edit) {
      item.command = { title: "Review", command: "aiLsp.reviewHeld", arguments: [row.edit] };
    } else if (row.link) {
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
    this.view.dispose();
    this.changed.dispose();
  }
}
