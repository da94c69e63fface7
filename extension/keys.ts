/** Keys for model services. They live in the editor's secret storage and go only to the backend. */

import type * as vscode from "vscode";

const ENTRY = "keys.v1";

export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  get onDidChange(): vscode.Event<unknown> {
    return this.secrets.onDidChange;
  }

  /** By slot: the backend's name for one service at one address. */
  async all(): Promise<Record<string, string>> {
    return JSON.parse((await this.secrets.get(ENTRY)) ?? "{}");
  }

  async store(added: Record<string, string>): Promise<void> {
    await this.secrets.store(ENTRY, JSON.stringify({ ...(await this.all()), ...added }));
  }

  async forget(): Promise<void> {
    await this.secrets.delete(ENTRY);
  }
}
