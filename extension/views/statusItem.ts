/** The status bar item. Its tooltip is a plain string, so nothing in a reason becomes markup. */

import * as vscode from "vscode";
import type { Status } from "../protocol";
import { withoutIcons } from "./plainText";

const LOOKS: Record<Status["state"], [icon: string, word: string]> = {
  PASS: ["pass", "PASS"],
  HOLD: ["circle-slash", "HOLD"],
  UNCHECKED: ["question", "UNCHECKED"],
  error: ["warning", "failed"],
  working: ["loading~spin", "working"],
  idle: ["shield", "ready"],
  off: ["debug-pause", "off"],
  starting: ["loading~spin", "starting"],
  failed: ["error", "stopped"],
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
    const { state, subject = "suggestion", reason, quote, model } = status;
    const isSuggesting = subject.endsWith("suggestion") && ["PASS", "UNCHECKED"].includes(state);
    void vscode.commands.executeCommand("setContext", "aiLsp.isSuggesting", isSuggesting);
    const remote = status.remote?.join(" and ");
    const [icon, word] = LOOKS[state];
    const about = subject === "suggestion" ? "" : `${subject} `;
    const label = quote ? `${word} for “${withoutIcons(quote)}”` : about + word;
    this.item.text = `$(${icon}) AI LSP: ${label}${remote ? " $(cloud-upload)" : ""}`;
    this.item.tooltip = [
      reason,
      subject !== "agent" && model && `Model: ${model}`,
      remote && `Your code leaves this machine for ${remote}.`,
    ]
      .filter(Boolean)
      .join("\n");
    const alarm = state === "failed" ? "error" : subject === "agent" && "warning";
    this.item.backgroundColor = alarm
      ? new vscode.ThemeColor(`statusBarItem.${alarm}Background`)
      : undefined;
  }

  dispose(): void {
    this.item.dispose();
  }
}
