/** Every command, by its name in package.json without the `aiLsp.` in front. */

import * as vscode from "vscode";
import { approveOnce, reviewHeld } from "./approvals";
import type { Backend } from "./backend";
import type { Client } from "./client";
import type { Interpreter } from "./interpreter";
import type { Keys } from "./keys";
import type { NextEdits } from "./nextEdits";
import {
  applyRepairs,
  cursorMoved,
  lastHeld,
  REQUEST_CANCELLED,
  reviewRepairs,
  setup,
  statistics,
} from "./protocol";
import { isGateOnly, isPaused, pausedLanguages, SECTION, writeSetting } from "./settings";
import {
  applyProposal,
  buildFeature,
  editSelection,
  fixError,
  fixTests,
  showProposal,
} from "./tasks";
import { pickAgent } from "./views/agentPicker";
import { pickInterpreter } from "./views/interpreterPicker";
import { showMenu } from "./views/menu";
import { pickModel } from "./views/modelPicker";
import { notify, showFailure } from "./views/notifications";
import type { Reports } from "./views/reports";
import type { Reviews } from "./views/reviews";
import type { StatusItem } from "./views/statusItem";

export interface Services {
  backend: Backend;
  interpreter: Interpreter;
  keys: Keys;
  log: vscode.LogOutputChannel;
  nextEdits: NextEdits;
  reports: Reports;
  reviews: Reviews;
  status: StatusItem;
}

type Command = (services: Services, ...given: never[]) => unknown;
type Request = (client: Client, services: Services, ...given: never[]) => unknown;

const COMMANDS: Record<string, Command> = {
  showMenu: ({ backend, reviews, status }) =>
    showMenu(status.current, backend.client !== undefined, reviews.proposal !== undefined),
  suggest: () => vscode.commands.executeCommand("editor.action.inlineSuggest.trigger"),
  // Escape runs this, because the stable API has no event for a suggestion that is dismissed.
  dismissed: ({ backend }) => backend.client?.tell(cursorMoved),
  togglePause: () => writeSetting("enabled", isPaused()),
  toggleLanguage,
  toggleGateOnly: () => writeSetting("gateOnly", !isGateOnly()),
  showLastHeld: connected(showLastHeld),
  showStatistics: connected(async (client, { reports }) =>
    reports.show("Statistics", (await client.ask(statistics)).report),
  ),
  nextEdit: connected((client, { nextEdits }) => nextEdits.goToNext(client)),
  advanceToEdit: ({ nextEdits }) => nextEdits.advance(),
  dismissEdit: ({ nextEdits }) => nextEdits.dismiss(),
  repairAll: connected(async (client, { reviews }) =>
    reviews.show(await client.ask(reviewRepairs)),
  ),
  applyRepairs: connected(async (client, { reviews }) => {
    await client.ask(applyRepairs);
    await reviews.close();
  }),
  showGate: () => vscode.commands.executeCommand("aiLsp.gate.focus"),
  reviewHeld: connected(reviewHeld),
  approve: connected(approveOnce),
  connectAgent: connected((client) => pickAgent(client, false)),
  disconnectAgent: connected((client) => pickAgent(client, true)),
  fixTests: connected(fixTests),
  fixError: connected(fixError),
  buildFeature: connected(buildFeature),
  editSelection: connected(editSelection),
  showProposal,
  applyProposal: connected(applyProposal),
  chooseModel: connected((client, { keys }) => pickModel(client, keys)),
  forgetKeys: async ({ keys }) => {
    await keys.forget();
    void notify("info", "AI LSP has forgotten all keys.");
  },
  chooseInterpreter: ({ interpreter }) => pickInterpreter(interpreter),
  setup: connected((client) => client.ask(setup)),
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
  return async (services, ...given) => {
    const client = await services.backend.whenStarted();
    if (client) return request(client, services, ...given);
    return showFailure(`AI LSP is not running. ${services.status.current.reason}`);
  };
}

function showCause(error: unknown): void {
  if (error instanceof Error && "code" in error && error.code === REQUEST_CANCELLED) return;
  void notify("error", error instanceof Error ? error.message : String(error));
}

async function toggleLanguage(): Promise<void> {
  const language = vscode.window.activeTextEditor?.document.languageId;
  if (!language) {
    void notify("info", "Open a file in the language first.");
    return;
  }
  const paused = new Set(pausedLanguages());
  if (!paused.delete(language)) paused.add(language);
  await writeSetting("pausedLanguages", [...paused]);
}

async function showLastHeld(client: Client, { reports }: Services): Promise<void> {
  const held = await client.ask(lastHeld);
  if (held) await reports.show("Last held suggestion", held.report);
  else void notify("info", "AI LSP has held no suggestion since it started.");
}
