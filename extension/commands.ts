/** Every command, by its name in package.json without the `aiLsp.` in front. */

import * as vscode from "vscode";
import { ResponseError } from "vscode-jsonrpc";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Backend } from "./backend";
import type { Interpreter } from "./interpreter";
import type { Keys } from "./keys";
import { approve, lastHeld, REQUEST_CANCELLED, type Row, setup, statistics } from "./protocol";
import { isPaused, pausedLanguages, SECTION, writeSetting } from "./settings";
import { applyProposal, buildFeature, editSelection, fixError, fixTests } from "./tasks";
import { pickAgent } from "./views/agentPicker";
import { showFailure } from "./views/failure";
import { pickInterpreter } from "./views/interpreterPicker";
import { showMenu } from "./views/menu";
import { pickModel } from "./views/modelPicker";
import { withoutLinks } from "./views/plainText";
import type { Reports } from "./views/reports";
import type { StatusItem } from "./views/statusItem";

export interface Services {
  backend: Backend;
  interpreter: Interpreter;
  keys: Keys;
  log: vscode.LogOutputChannel;
  reports: Reports;
  status: StatusItem;
}

type Command = (services: Services, ...given: never[]) => unknown;
type Request = (client: LanguageClient, services: Services, ...given: never[]) => unknown;

const COMMANDS: Record<string, Command> = {
  showMenu: ({ status }) => showMenu(status.current),
  suggest: () => vscode.commands.executeCommand("editor.action.inlineSuggest.trigger"),
  togglePause: () => writeSetting("enabled", isPaused()),
  toggleLanguage,
  showLastHeld: connected(showLastHeld),
  showStatistics: connected(async (client, { reports }) =>
    reports.show("Statistics", (await client.sendRequest(statistics)).report),
  ),
  showGate: () => vscode.commands.executeCommand("aiLsp.gate.focus"),
  approve: connected(approveOnce),
  connectAgent: connected((client) => pickAgent(client, false)),
  disconnectAgent: connected((client) => pickAgent(client, true)),
  fixTests: connected(fixTests),
  fixError: connected(fixError),
  buildFeature: connected(buildFeature),
  editSelection: connected(editSelection),
  applyProposal: connected(applyProposal),
  chooseModel: connected((client, { keys }) => pickModel(client, keys)),
  forgetKeys: ({ keys }) => keys.forget(),
  chooseInterpreter: ({ interpreter }) => pickInterpreter(interpreter),
  setup: connected((client) => client.sendRequest(setup)),
  openSettings: () =>
    vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.`),
  showLog: ({ log }) => log.show(),
  restart: ({ backend }) => backend.restart(),
};

export function registerCommands(services: Services): vscode.Disposable[] {
  return Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`${SECTION}.${name}`, async (...given: never[]) => {
      try {
        await command(services, ...given);
      } catch (error) {
        showCause(error);
      }
    }),
  );
}

/** A command that needs the backend, and says why when there is none. */
function connected(request: Request): Command {
  return (services, ...given) => {
    const { backend, status } = services;
    if (backend.client) return request(backend.client, services, ...given);
    return showFailure(`AI LSP is not running. ${status.current.reason}`);
  };
}

function showCause(error: unknown): void {
  if (error instanceof ResponseError && error.code === REQUEST_CANCELLED) return;
  const cause = error instanceof Error ? error.message : String(error);
  void vscode.window.showErrorMessage(withoutLinks(cause));
}

async function approveOnce(client: LanguageClient, _: Services, { held }: Row): Promise<void> {
  if (!held) return;
  await client.sendRequest(approve, held);
  void vscode.window.showInformationMessage("Approved once. Ask the agent to repeat that edit.");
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
