/** Asks what the user wants done, relays it with live steps and Cancel, and shows the result. */

import * as vscode from "vscode";
import type { Client } from "./client";
import type { Services } from "./commands";
import * as protocol from "./protocol";
import { pickFolder } from "./views/folderPicker";
import { pickModel } from "./views/modelPicker";
import { notify } from "./views/notifications";
import { withoutLinks } from "./views/plainText";

const APPLY = "Apply";
const SHOW = "Show";
const SAVE = "Save";

export async function fixTests(client: Client, services: Services): Promise<void> {
  if (!(await hasModel(client, services))) return;
  await runTask(client, services, "repair", "Fix the failing tests.");
}

export async function fixError(
  client: Client,
  services: Services,
  uri: vscode.Uri,
  { range, message }: vscode.Diagnostic,
): Promise<void> {
  if (!(await hasModel(client, services))) return;
  const { line, character } = range.start;
  const place = `${vscode.workspace.asRelativePath(uri, false)}:${line + 1}:${character + 1}`;
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  await runTask(client, services, "repair", `Fix this error in ${place}: ${message}`, folder);
}

export async function buildFeature(client: Client, services: Services): Promise<void> {
  const goal =
    (await hasModel(client, services)) && (await ask("Build a feature", "What, exactly?"));
  if (goal) await runTask(client, services, "feature", goal);
}

export async function editSelection(client: Client, services: Services): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error("Select the code to rewrite first.");
  const instruction =
    (await hasModel(client, services)) && (await ask("Edit selection", "How should it change?"));
  if (!instruction) return;
  const uri = client.code2ProtocolConverter.asUri(editor.document.uri);
  const range = client.code2ProtocolConverter.asRange(editor.selection);
  await propose(client, services, "Rewriting the selection", (token) =>
    client.ask(protocol.editSelection, { uri, range, instruction }, token),
  );
}

export async function showProposal({ reviews }: Services): Promise<void> {
  if (reviews.proposal) await reviews.show(reviews.proposal);
  else void notify("info", "No change is waiting.");
}

export async function applyProposal(client: Client, { reviews }: Services): Promise<void> {
  const { proposal } = reviews;
  await client.ask(protocol.applyProposal);
  if (!proposal) return;
  reviews.proposal = undefined;
  await reviews.close(proposal);
  void offerToSave(proposal);
}

/** Tests and agents read the disk, so they see nothing of a change that is not saved. */
async function offerToSave({ changes }: protocol.Review): Promise<void> {
  const changed = new Set(changes.map(({ uri }) => vscode.Uri.parse(uri).toString()));
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && changed.has(uri.toString()),
  );
  const [first] = unsaved;
  if (!first) return void notify("info", "The change is applied.");
  const files =
    unsaved.length === 1
      ? `${vscode.workspace.asRelativePath(first.uri)} is`
      : `${unsaved.length} files are`;
  if ((await notify("info", `The change is applied, but ${files} not saved.`, SAVE)) === SAVE) {
    for (const document of unsaved) await document.save();
  }
}

/** Offers "Fix this error" on any error, whichever extension found it. */
export function registerQuickFix(): vscode.Disposable {
  const { QuickFix } = vscode.CodeActionKind;
  const provideCodeActions: vscode.CodeActionProvider["provideCodeActions"] = (document, _, at) =>
    at.diagnostics
      .filter(
        ({ severity }) =>
          vscode.workspace.isTrusted && severity === vscode.DiagnosticSeverity.Error,
      )
      .slice(0, 1)
      .map((error) => {
        const action = new vscode.CodeAction("Fix this error with AI LSP", QuickFix);
        action.diagnostics = [error];
        action.command = {
          title: "Fix",
          command: "aiLsp.fixError",
          arguments: [document.uri, error],
        };
        return action;
      });
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    { provideCodeActions },
    { providedCodeActionKinds: [QuickFix] },
  );
}

async function hasModel(client: Client, { keys }: Services): Promise<boolean> {
  return (await client.ask(protocol.hasChatModel)) || pickModel(client, keys, "task");
}

function ask(title: string, prompt: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title: `AI LSP: ${title}`, prompt, ignoreFocusOut: true });
}

async function runTask(
  client: Client,
  services: Services,
  mode: protocol.Task["mode"],
  goal: string,
  given?: string,
): Promise<void> {
  const folder = given ?? (await pickFolder());
  if (!folder) return;
  // The task copies the files on disk. The editor's own tasks save first too.
  await vscode.workspace.saveAll();
  await propose(client, services, "AI LSP", (token) =>
    client.ask(protocol.runTask, { goal, mode, folder }, token),
  );
}

async function propose(
  client: Client,
  { reviews }: Services,
  title: string,
  request: (token: vscode.CancellationToken) => Promise<protocol.Review>,
): Promise<void> {
  const proposal = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (progress, token) => {
      const steps = client.hear(protocol.taskStep, ({ text }) =>
        progress.report({ message: withoutLinks(text) }),
      );
      return request(token).finally(() => steps.dispose());
    },
  );
  reviews.proposal = proposal;
  await reviews.show(proposal);
  const buttons = proposal.action === "apply" ? [APPLY, SHOW] : [];
  // Not awaited: the command must end even if the notification is never answered.
  void notify(proposal.isSound ? "info" : "warning", proposal.summary, ...buttons).then(
    (answer) => {
      if (proposal !== reviews.proposal) return;
      if (answer === APPLY) void vscode.commands.executeCommand("aiLsp.applyProposal");
      if (answer === SHOW) void vscode.commands.executeCommand("aiLsp.showProposal");
    },
  );
}
