/** Every command, by its name in package.json without the `aiLsp.` in front. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Backend } from "./backend";
import type { Interpreter } from "./interpreter";
import { lastHeld, setup } from "./protocol";
import { isPaused, pausedLanguages, SECTION, writeSetting } from "./settings";
import { showFailure } from "./views/failure";
import { pickInterpreter } from "./views/interpreterPicker";
import { showMenu } from "./views/menu";
import type { Reports } from "./views/reports";
import type { StatusItem } from "./views/statusItem";

export interface Services {
  backend: Backend;
  interpreter: Interpreter;
  log: vscode.LogOutputChannel;
  reports: Reports;
  status: StatusItem;
}

type Command = (services: Services) => unknown;

const COMMANDS: Record<string, Command> = {
  showMenu: ({ status }) => showMenu(status.current),
  suggest: () => vscode.commands.executeCommand("editor.action.inlineSuggest.trigger"),
  togglePause: () => writeSetting("enabled", isPaused()),
  toggleLanguage,
  showLastHeld: connected(showLastHeld),
  chooseInterpreter: ({ interpreter }) => pickInterpreter(interpreter),
  setup: connected((client) => client.sendRequest(setup)),
  openSettings: () =>
    vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.`),
  showLog: ({ log }) => log.show(),
  restart: ({ backend }) => backend.restart(),
};

export function registerCommands(services: Services): vscode.Disposable[] {
  return Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`${SECTION}.${name}`, () => command(services)),
  );
}

/** A command that needs the backend, and says why when there is none. */
function connected(command: (client: LanguageClient, services: Services) => unknown): Command {
  return (services) => {
    const { backend, status } = services;
    if (backend.client) return command(backend.client, services);
    return showFailure(`AI LSP is not running. ${status.current.reason}`);
  };
}

async function toggleLanguage(): Promise<void> {
  const language = vscode.window.activeTextEditor?.document.languageId;
  if (!language) {
    void vscode.window.showInformationMessage("Open a file in the language first.");
    return;
  }
  const paused = new Set(pausedLanguages());
  if (!paused.delete(language)) paused.add(language);
  await writeSetting("pausedLanguages", [...paused]);
}

async function showLastHeld(client: LanguageClient, { reports }: Services): Promise<void> {
  const held = await client.sendRequest(lastHeld);
  if (held) await reports.show("Last held suggestion", held.report);
  else void vscode.window.showInformationMessage("AI LSP has held no suggestion since it started.");
}
