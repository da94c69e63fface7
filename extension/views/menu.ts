/** What a click on the status item offers. Each entry is a command from the palette. */

import * as vscode from "vscode";
import type { Status } from "../protocol";
import { isPaused, pausedLanguages, SECTION } from "../settings";
import { withoutIcons } from "./plainText";

type Entry = vscode.QuickPickItem & { command?: string };

export async function showMenu(status: Status): Promise<void> {
  const entry = await vscode.window.showQuickPick(entries(), {
    title: status.model ? `AI LSP · ${status.model}` : "AI LSP",
    placeHolder: status.reason,
  });
  if (entry?.command) await vscode.commands.executeCommand(`${SECTION}.${entry.command}`);
}

function entries(): Entry[] {
  const language = vscode.window.activeTextEditor?.document.languageId;
  return [
    { label: "$(eye) Show the last held suggestion", command: "showLastHeld" },
    { label: "$(shield) Show the gate", command: "showGate" },
    { label: "$(graph) Show statistics", command: "showStatistics" },
    { label: pauseLabel(isPaused()), command: "togglePause" },
    ...(language ? [languageEntry(language)] : []),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(plug) Connect a coding agent", command: "connectAgent" },
    { label: "$(chip) Choose a model", command: "chooseModel" },
    { label: "$(symbol-namespace) Choose interpreter", command: "chooseInterpreter" },
    { label: "$(cloud-download) Download model and checkers", command: "setup" },
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(output) Show the log", command: "showLog" },
    { label: "$(debug-restart) Restart", command: "restart" },
  ];
}

function languageEntry(language: string): Entry {
  const paused = pausedLanguages().includes(language);
  return {
    label: `${pauseLabel(paused)} for ${withoutIcons(language)}`,
    command: "toggleLanguage",
  };
}

function pauseLabel(paused: boolean): string {
  return paused ? "$(play) Resume" : "$(debug-pause) Pause";
}
