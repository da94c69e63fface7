/** Reads and writes the editor's settings. What they mean is the backend's business. */

import * as vscode from "vscode";
import type { EditorOptions } from "./protocol";
import { findRival } from "./rival";

export const SECTION = "aiLsp";

let writing = Promise.resolve();

export function editorOptions(
  extension: vscode.Extension<unknown>,
  interpreter: string | null,
): EditorOptions {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const settings = Object.keys(extension.packageJSON.contributes.configuration.properties)
    .map((name) => name.slice(SECTION.length + 1))
    .filter((key) => {
      const values = configuration.inspect(key);
      return (values?.workspaceValue ?? values?.globalValue) !== undefined;
    })
    .map((key) => [key, key === "exclude" ? exclusions() : configuration.get(key)]);
  return {
    settings: Object.fromEntries(settings),
    interpreter,
    trusted: vscode.workspace.isTrusted,
    rival: findRival(),
  };
}

/** The editor lets a workspace's list replace the user's, which would undo their exclusions. */
function exclusions(): unknown[] {
  const values = vscode.workspace.getConfiguration(SECTION).inspect("exclude");
  return [values?.globalValue ?? [], values?.workspaceValue ?? []].flat();
}

export function isPaused(): boolean {
  return vscode.workspace.getConfiguration(SECTION).get("enabled") === false;
}

export function isGateOnly(): boolean {
  return vscode.workspace.getConfiguration(SECTION).get("gateOnly") === true;
}

export function pausedLanguages(): string[] {
  const languages = vscode.workspace.getConfiguration(SECTION).get("pausedLanguages");
  return Array.isArray(languages) ? languages : [];
}

/** Writes where the change takes effect: to the workspace if that sets the key, else the user. */
export async function writeSetting(key: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const inWorkspace = configuration.inspect(key)?.workspaceValue !== undefined;
  await configuration.update(key, value, inWorkspace ? Workspace : Global);
}

/** Writes settings that make sense only together. `whenWritten` waits for the last of them. */
export function writeTogether(values: Record<string, unknown>): Promise<void> {
  const done = whenWritten().then(async () => {
    for (const [key, value] of Object.entries(values)) await writeSetting(key, value);
  });
  writing = done.catch(() => {});
  return done;
}

export function whenWritten(): Promise<void> {
  return writing;
}

/** The editor's proxy, for child processes. A workspace cannot choose it. */
export function proxyVariables(): Record<string, string> {
  const proxy = vscode.workspace.getConfiguration("http").inspect<string>("proxy")?.globalValue;
  return proxy ? { HTTPS_PROXY: proxy } : {};
}
