/** Shows proposed changes as a diff beside their evidence, and offers to apply them. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Proposal } from "../protocol";
import { notify } from "./notifications";
import { type Reports, SCHEME } from "./reports";

const APPLY = "Apply";
const VERIFIED = "Verified change";
const UNVERIFIED = "Not verified";
const EVIDENCE = "Evidence";

let latest: Proposal | undefined;

export async function showProposal(proposal: Proposal, reports: Reports): Promise<void> {
  const { summary, evidence, verified, changes } = proposal;
  await withdrawProposal();
  latest = proposal;
  await offerApply(verified);
  const pairs = changes.map(({ uri, before, after }) => {
    const file = vscode.Uri.parse(uri);
    const side = (name: string, text: string | null) =>
      reports.provide(file.with({ query: name }), text ?? "");
    return [file, side("before", before), side("after", after)] as const;
  });
  const title = verified ? VERIFIED : UNVERIFIED;
  const [only] = pairs;
  if (only && pairs.length === 1) {
    const [file, before, after] = only;
    const name = `${title}: ${basename(file.fsPath)}`;
    await vscode.commands.executeCommand("vscode.diff", before, after, name, { preview: false });
  } else if (only) {
    await vscode.commands.executeCommand("vscode.changes", title, pairs);
  }
  if (evidence) await reports.show(EVIDENCE, evidence, only && vscode.ViewColumn.Beside);
  if (!verified) {
    void notify("warning", summary);
    return;
  }
  // Not awaited: the command must end even if the notification is never answered.
  void notify("info", summary, APPLY).then((answer) => {
    if (answer === APPLY && proposal === latest)
      void vscode.commands.executeCommand("aiLsp.applyProposal");
  });
}

/** Only the newest proposal can be applied, so no older diff may stay open under the button. */
export async function withdrawProposal(): Promise<void> {
  latest = undefined;
  await offerApply(false);
  const isOurs = ({ label, input }: vscode.Tab) =>
    input instanceof vscode.TabInputText
      ? input.uri.scheme === SCHEME && label === EVIDENCE
      : label.startsWith(VERIFIED) || label.startsWith(UNVERIFIED);
  const { tabGroups } = vscode.window;
  await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurs));
}

/** Shows or hides the Apply button above the diff, and its command in the palette. */
function offerApply(isOffered: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "aiLsp.canApply", isOffered);
}
