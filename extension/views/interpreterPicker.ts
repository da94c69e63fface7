/** "Choose interpreter": whose packages the Python checker sees in this workspace. */

import { stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import type { Interpreter } from "../interpreter";
import { withoutIcons } from "./plainText";

export async function pickInterpreter(interpreter: Interpreter): Promise<void> {
  const { chosen, known } = interpreter;
  const choices = [
    {
      label: "$(search) Automatic",
      description: chosen ? "" : "current",
      detail: "The Python extension's choice, or else each project's own environment",
      apply: () => interpreter.choose(undefined),
    },
    ...[...new Set(chosen ? [chosen, ...known] : known)].map((path) => ({
      label: withoutIcons(path),
      description: path === chosen ? "current" : "",
      apply: () => interpreter.choose(path),
    })),
    { label: "$(edit) Enter a path…", apply: () => enterPath(interpreter) },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    title: "AI LSP: Choose interpreter",
    placeHolder: "The Python whose packages your code imports",
  });
  await choice?.apply();
}

// Typed, because a file dialog on macOS resolves a virtual environment's link to its base Python.
async function enterPath(interpreter: Interpreter): Promise<void> {
  const path = await vscode.window.showInputBox({
    title: "AI LSP: Choose interpreter",
    prompt: "The full path of a Python executable",
    value: interpreter.chosen ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "",
    ignoreFocusOut: true,
    validateInput: (text) => objection(text.trim()),
  });
  if (path) await interpreter.choose(path.trim());
}

async function objection(path: string): Promise<string | undefined> {
  if (!isAbsolute(path)) return "Enter a full path.";
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() ? undefined : "There is no file at this path.";
}
