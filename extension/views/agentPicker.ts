/** "Connect a coding agent", and its opposite. */

import * as vscode from "vscode";
import type { Client } from "../client";
import { agents, connect } from "../protocol";
import { pickFolder } from "./folderPicker";
import { notify } from "./notifications";

export async function pickAgent(client: Client, remove: boolean): Promise<void> {
  const choices = (await client.ask(agents)).map(({ host, title }) => ({
    label: title,
    host,
  }));
  const choice = await vscode.window.showQuickPick(choices, {
    title: `AI LSP: ${remove ? "Disconnect" : "Connect"} a coding agent`,
    placeHolder: remove
      ? "Its edits in this project will no longer be checked"
      : "Its edits in this project will pass the gate before they are written",
  });
  const folder = choice && (await pickFolder());
  if (!choice || !folder) return;
  const done = await client.ask(connect, { host: choice.host, folder, remove });
  void notify("info", done);
}
