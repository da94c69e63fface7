/** What a click on the status item offers. Each entry is a command from the palette. */

import * as vscode from "vscode";
import type { Status } from "../protocol";
import { findRival } from "../rival";
import { isGateOnly, isPaused, pausedLanguages, SECTION } from "../settings";
import { withoutIcons } from "./plainText";

type Entry = vscode.QuickPickItem & { command?: string };

const REMEDIES: Entry[] = [
  { label: "$(debug-restart) Restart", command: "restart" },
  { label: "$(output) Show the log", command: "showLog" },
];

export async function showMenu(
  status: Status,
  isRunning: boolean,
  hasProposal: boolean,
): Promise<void> {
  const entry = await vscode.window.showQuickPick(isRunning ? entries(hasProposal) : REMEDIES, {
    title: status.model ? `AI LSP · ${status.model}` : "AI LSP",
    placeHolder: status.reason.replaceAll("\n", " "),
  });
  if (entry?.command) await vscode.commands.executeCommand(`${SECTION}.${entry.command}`);
}

function entries(hasProposal: boolean): Entry[] {
  return [
    ...(hasProposal ? [{ label: "$(diff) Show the last change", command: "showProposal" }] : []),
    { label: "$(shield) Show the gate", command: "showGate" },
    ...ghostTextEntries(),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(plug) Connect a coding agent", command: "connectAgent" },
    { label: "$(chip) Choose a model", command: "chooseModel" },
    { label: "$(symbol-namespace) Choose interpreter", command: "chooseInterpreter" },
    { label: "$(cloud-download) Download model and checkers", command: "setup" },
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...REMEDIES,
  ];
}

function ghostTextEntries(): Entry[] {
  if (isGateOnly()) return [{ label: "$(play) Turn on ghost text", command: "toggleGateOnly" }];
  const language = vscode.window.activeTextEditor?.document.languageId;
  const rival = findRival();
  const giveWay = {
    label: `$(debug-stop) Leave ghost text to ${rival}`,
    command: "toggleGateOnly",
  };
  return [
    { label: "$(eye) Show the last held suggestion", command: "showLastHeld" },
    { label: "$(graph) Show statistics", command: "showStatistics" },
    { label: pauseLabel(isPaused()), command: "togglePause" },
    ...(language ? [languageEntry(language)] : []),
    ...(rival ? [giveWay] : []),
  ];
}

function languageEntry(language: string): Entry {
  const paused = pausedLanguages().includes(language);
  return {
    label: `${pauseLabel(paused)} for ${withoutIcons(languageName(language))}`,
    command: "toggleLanguage",
  };
}

/** The API gives only identifiers. The names are in the manifests that define the languages. */
function languageName(id: string): string {
  const languages: { id: string; aliases?: string[] }[] = vscode.extensions.all.flatMap(
    ({ packageJSON }) => packageJSON.contributes?.languages ?? [],
  );
  const named = languages.find((language) => language.id === id && language.aliases?.length);
  return named?.aliases?.[0] ?? "this language";
}

function pauseLabel(paused: boolean): string {
  return paused ? "$(play) Resume" : "$(debug-pause) Pause";
}
