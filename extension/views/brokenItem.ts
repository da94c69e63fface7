/** The status bar's count of what the uncommitted work has broken. It hides while all is well. */

import * as vscode from "vscode";
import type { NextEdits } from "../protocol";

export class BrokenItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "broken",
    vscode.StatusBarAlignment.Right,
    1001,
  );

  constructor() {
    this.item.name = "AI LSP: Broken by Your Change";
  }

  show({ errors, edits }: NextEdits): void {
    const counts = [
      errors > 0 && `$(error) ${errors} broken`,
      edits > 0 && `$(lightbulb) ${edits} next ${edits === 1 ? "edit" : "edits"}`,
    ].filter(Boolean);
    this.item.text = counts.join("  ");
    this.item.command = edits > 0 ? "aiLsp.repairAll" : "aiLsp.showGate";
    this.item.tooltip = `Errors from your uncommitted work: ${errors}. ${
      edits > 0 ? "Click to see the checked edits as one diff." : "Click to list them."
    }`;
    this.item[counts.length > 0 ? "show" : "hide"]();
    void vscode.commands.executeCommand("setContext", "aiLsp.hasNextEdits", edits > 0);
  }

  dispose(): void {
    this.item.dispose();
  }
}
