/** The status bar item. Its tooltip is a plain string, so nothing in a reason becomes markup. */

import * as vscode from "vscode";
import type { Status } from "../protocol";

const LABELS: Record<Status["state"], string> = {
  PASS: "$(pass) AI LSP: PASS",
  HOLD: "$(circle-slash) AI LSP: HOLD",
  UNCHECKED: "$(question) AI LSP: UNCHECKED",
  working: "$(loading~spin) AI LSP: working",
  idle: "$(shield) AI LSP: ready",
  off: "$(debug-pause) AI LSP: off",
  starting: "$(loading~spin) AI LSP: starting",
  failed: "$(error) AI LSP: stopped",
};

export class StatusItem implements vscode.Disposable {
  // Leftmost on its side, so that a change of width moves no other item.
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    1000,
  );

  current: Status = { state: "starting", reason: "Starting." };

  constructor() {
    this.item.name = "AI LSP";
    this.item.command = "aiLsp.showMenu";
    this.show(this.current);
    this.item.show();
  }

  show(status: Status): void {
    this.current = status;
    this.item.text = LABELS[status.state];
    this.item.tooltip = status.model ? `${status.reason}\nModel: ${status.model}` : status.reason;
    this.item.backgroundColor =
      status.state === "failed"
        ? new vscode.ThemeColor("statusBarItem.errorBackground")
        : undefined;
  }

  dispose(): void {
    this.item.dispose();
  }
}
