/** Asks what the user wants done, relays it with live steps and Cancel, and shows the result. */

import * as vscode from "vscode";
import type { Client } from "./client";
import type { Services } from "./commands";
import * as protocol from "./protocol";
import { pickFolder } from "./views/folderPicker";
import { pickModel } from "./views/modelPicker";
import { withoutLinks } from "./views/plainText";
import { showProposal, withdrawProposal } from "./views/proposals";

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

export async function applyProposal(client: Client): Promise<void> {
  await client.ask(protocol.applyProposal);
  await withdrawProposal();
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
  { reports }: Services,
  title: string,
  request: (token: vscode.CancellationToken) => Promise<protocol.Proposal>,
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
  await showProposal(proposal, reports);
}
