/** Asks for ghost text at the end of each file in `FILES`, accepts it, and writes down the result. */

const { renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const FILES = ["first.py", "second.ts"];
// The first start builds the backend's environment.
const SECONDS_FOR_A_FILE = 360;

exports.activate = async () => {
  const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const result = {};
  try {
    for (const name of FILES) result[name] = await completed(join(folder, name));
  } catch (error) {
    result.error = String(error.stack);
  }
  writeFileSync(join(folder, "result.part"), JSON.stringify(result));
  renameSync(join(folder, "result.part"), join(folder, "result.json"));
  await vscode.commands.executeCommand("workbench.action.quit");
};

async function completed(path) {
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(path));
  const deadline = Date.now() + SECONDS_FOR_A_FILE * 1000;
  await vscode.commands.executeCommand("cursorBottom");
  while (!document.isDirty && Date.now() < deadline) {
    await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
    await sleep(3000);
    await vscode.commands.executeCommand("editor.action.inlineSuggest.commit");
    await sleep(500);
  }
  await document.save();
  return document.getText();
}
