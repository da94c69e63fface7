import * as vscode from "vscode";
import { withoutLinks } from "./plainText";

const REMEDIES = [
  { title: "Try again", command: "aiLsp.restart" },
  { title: "Show the log", command: "aiLsp.showLog" },
];

export async function showFailure(message: string): Promise<void> {
  const remedy = await vscode.window.showErrorMessage(withoutLinks(message), ...REMEDIES);
  if (remedy) await vscode.commands.executeCommand(remedy.command);
}
