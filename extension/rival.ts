/** Another tool that draws ghost text in this editor, if there is one. */

import * as vscode from "vscode";

const COPILOT = ["GitHub.copilot", "GitHub.copilot-chat"];

export function findRival(): string | null {
  if (vscode.env.appName.startsWith("Cursor")) return "Cursor";
  const isActive = COPILOT.some((id) => vscode.extensions.getExtension(id)?.isActive);
  const languages = vscode.workspace.getConfiguration("github.copilot").get<object>("enable");
  return isActive && Object.values(languages ?? {}).includes(true) ? "GitHub Copilot" : null;
}
