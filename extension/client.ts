/** How the backend is launched and which documents it sees. */

import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import type { EditorOptions } from "./protocol";
import { proxyVariables } from "./settings";

export const SCHEMES = ["file", "untitled"];

export function createClient(
  python: string,
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  options: () => EditorOptions,
): LanguageClient {
  const env = {
    ...proxyVariables(),
    ...process.env,
    // With these, checkers written for Node work on a machine that has none.
    AI_LSP_NODE: process.execPath,
    AI_LSP_NPM: context.asAbsolutePath("bundled/npm/bin/npm-cli.js"),
  };
  // By default every line of the backend's log would be marked as an error.
  const copyToLog = (stream: Readable) =>
    createInterface(stream).on("line", (line) => log.info(line));
  return new LanguageClient(
    "aiLsp",
    "AI LSP",
    {
      command: python,
      // -I and a folder of our own: nothing in the workspace can shadow an import or a program.
      args: ["-I", "-m", "ai_lsp", "serve"],
      options: { env, cwd: context.globalStorageUri.fsPath },
    },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      initializationOptions: options,
      outputChannel: log,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    },
  );
}
