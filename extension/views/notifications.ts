/** Notifications whose text is shown in full, and never as a link. */

import * as vscode from "vscode";
import { withoutLinks } from "./plainText";

export type Severity = "error" | "warning" | "info";

const ONE_LINE = 55;
const CHOOSE_MODEL = "Choose a model";
const REMEDIES = new Map([
  ["Try again", "aiLsp.restart"],
  ["Show the log", "aiLsp.showLog"],
]);

export async function notify(
  severity: Severity,
  message: string,
  ...buttons: string[]
): Promise<string | undefined> {
  const show = {
    error: vscode.window.showErrorMessage,
    warning: vscode.window.showWarningMessage,
    info: vscode.window.showInformationMessage,
  }[severity];
  // A message that sends the user to the picker also leads there.
  if (buttons.length === 0 && message.includes(`"${CHOOSE_MODEL}"`)) {
    const answer = await show(withoutLinks(message), CHOOSE_MODEL);
    if (answer) await vscode.commands.executeCommand("aiLsp.chooseModel");
    return answer;
  }
  // The editor cuts a notification off after one line unless it has a button.
  const needsButton = buttons.length === 0 && message.length > ONE_LINE;
  return show(withoutLinks(message), ...(needsButton ? ["OK"] : buttons));
}

export async function showFailure(message: string): Promise<void> {
  const remedy = REMEDIES.get((await notify("error", message, ...REMEDIES.keys())) ?? "");
  if (remedy) await vscode.commands.executeCommand(remedy);
}
