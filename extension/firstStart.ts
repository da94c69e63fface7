/** Finds the private environment, or builds it behind a notification that can cancel it. */

import * as vscode from "vscode";
import { readBundle } from "./environment/bundle";
import { Environments } from "./environment/environments";
import { install } from "./environment/install";
import { proxyVariables } from "./settings";

export async function preparePython(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  closing: AbortSignal,
): Promise<string> {
  const storage = context.globalStorageUri.fsPath;
  const bundle = await readBundle(context.asAbsolutePath("bundled"));
  const environments = new Environments(storage, bundle.fingerprint);
  const env = { ...proxyVariables(), ...process.env };

  const python =
    (await environments.find()) ??
    (await withProgress(closing, (signal, onStep) =>
      environments.build((folder) =>
        install(bundle, folder, { storage, env, signal, onStep, onLine: (line) => log.info(line) }),
      ),
    ));
  environments.sweep().catch((error) => log.warn(`Old environments were left in place: ${error}`));
  return python;
}

function withProgress<T>(
  closing: AbortSignal,
  work: (signal: AbortSignal, onStep: (message: string) => void) => Promise<T>,
): Thenable<T> {
  return vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: "Setting up AI LSP",
      cancellable: true,
    },
    (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      return work(AbortSignal.any([closing, cancel.signal]), (message) =>
        progress.report({ message }),
      );
    },
  );
}
