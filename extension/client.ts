/**
 * One run of the backend: how it is launched and which documents it sees. It never restarts.
 *
 * Its library is many times the size of the rest, so this is a bundle of its own, which activation
 * does not load. Other files import only its types.
 */

import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type Executable,
  LanguageClient,
} from "vscode-languageclient/node";
import { applyWithLastEdit } from "./autoImport";
import { type EditorOptions, type Message, SCHEMES } from "./protocol";
import { proxyVariables } from "./settings";

export { State } from "vscode-languageclient/node";

export class Client extends LanguageClient {
  /** The last line that the backend logged. After a failed start, that is the cause. */
  lastWords: string | undefined;

  constructor(
    python: string,
    context: vscode.ExtensionContext,
    log: vscode.LogOutputChannel,
    options: () => EditorOptions,
    onCrash: () => void,
  ) {
    // By default every line of the backend's log would be marked as an error.
    const copyToLog = (stream: Readable) =>
      createInterface(stream).on("line", (line) => {
        this.lastWords = line;
        log.info(line);
      });
    super("aiLsp", "AI LSP", executable(python, context), {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      initializationOptions: options,
      initializationFailedHandler: () => false,
      middleware: { workspace: { handleApplyEdit: applyWithLastEdit } },
      outputChannel: log,
      // A trace would copy keys and code into the log.
      traceOutputChannel: Object.create(log, { trace: { value: () => {} } }),
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onCrash();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    });
  }

  ask<Result>(request: Message<void, Result>): Promise<Result>;
  ask<Params, Result>(
    request: Message<Params, Result>,
    params: Params,
    token?: vscode.CancellationToken,
  ): Promise<Result>;
  ask(request: string, params: unknown = {}, token?: vscode.CancellationToken): Promise<unknown> {
    return token ? this.sendRequest(request, params, token) : this.sendRequest(request, params);
  }

  tell(notification: Message): Promise<void>;
  tell<Params>(notification: Message<Params>, params: Params): Promise<void>;
  tell(notification: string, params: unknown = {}): Promise<void> {
    return this.sendNotification(notification, params);
  }

  hear<Params>(notification: Message<Params>, handle: (params: Params) => void): vscode.Disposable {
    return this.onNotification(notification, handle);
  }

  /** Only logs: the library would raise several cryptic notifications for each failure. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

function executable(python: string, context: vscode.ExtensionContext): Executable {
  const env = {
    ...proxyVariables(),
    ...process.env,
    // With these, checkers written for Node work on a machine that has none.
    AI_LSP_NODE: process.execPath,
    AI_LSP_NPM: context.asAbsolutePath("bundled/npm/bin/npm-cli.js"),
  };
  return {
    command: python,
    // -I and a folder of our own: nothing in the workspace can shadow an import or a program.
    args: ["-I", "-m", "ai_lsp", "serve"],
    options: { env, cwd: context.globalStorageUri.fsPath },
  };
}
