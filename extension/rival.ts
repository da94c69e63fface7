/** Another tool that draws ghost text in this editor, if there is one. */

import * as vscode from "vscode";

export const RIVAL_SECTION = "github.copilot";

const COPILOT = ["GitHub.copilot", "GitHub.copilot-chat"];

export function findRival(): string | null {
  if (vscode.env.appName.startsWith("Cursor")) return "Cursor";
  // Enabled is enough: it may become active after us, and no event would say so.
  const isEnabled = COPILOT.some((id) => vscode.extensions.getExtension(id));
  const languages = vscode.workspace.getConfiguration(RIVAL_SECTION).get<object>("enable");
  return isEnabled && Object.values(languages ?? {}).includes(true) ? "GitHub Copilot" : null;
}
