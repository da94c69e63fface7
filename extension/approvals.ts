/** Leads from an agent's held edit to its diff. Approval is given there, and nowhere else. */

import * as vscode from "vscode";
import type { Client } from "./client";
import type { Services } from "./commands";
import { approve, type HeldEdit, heldEdit, personNeeded, verdictRows } from "./protocol";
import { notify } from "./views/notifications";

const REVIEW = "Review";

/** Opens the given edit, or else the newest that waits. */
export async function reviewHeld(
  client: Client,
  { reviews }: Services,
  given?: HeldEdit,
): Promise<void> {
  const newest = async () =>
    (await client.ask(verdictRows)).find((row) => row.kind === "HOLD" && row.edit)?.edit;
  const edit = given ?? (await newest());
  if (edit) await reviews.show(await client.ask(heldEdit, edit), edit);
  else void notify("info", "No held edit is waiting.");
}

export async function approveOnce(client: Client, services: Services): Promise<void> {
  const edit = services.reviews.heldEdit;
  if (!edit) return reviewHeld(client, services);
  await client.ask(approve, edit);
  await services.reviews.close();
  void notify("info", "Approved once. Ask the agent to repeat that edit.");
}

export function announceHolds(client: Client): void {
  client.hear(personNeeded, async ({ message, edit }) => {
    if ((await notify("warning", message, REVIEW)) === REVIEW) {
      await vscode.commands.executeCommand("aiLsp.reviewHeld", edit);
    }
  });
}
