/** The life of the Python backend. There is at most one, and its absence always has a reason. */

import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { createClient } from "./client";
import { preparePython } from "./firstStart";
import { type EditorOptions, type Status, statusChanged } from "./protocol";
import { serialised } from "./serial";
import { showFailure } from "./views/failure";

export class Backend {
  private readonly started = new vscode.EventEmitter<void>();
  private readonly closing = new AbortController();
  private current: LanguageClient | undefined;

  /** Fires after every start, those that follow a crash included. */
  readonly onDidStart = this.started.event;
  readonly restart = serialised(() => this.replaceClient());

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly options: () => EditorOptions,
    private readonly report: (status: Status) => void,
  ) {}

  /** The connection, while there is a backend to talk to. */
  get client(): LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.restart();
  }

  private async replaceClient(): Promise<void> {
    const old = this.current;
    this.current = undefined;
    await old?.dispose().catch((error) => this.log.warn(`The backend was slow to stop: ${error}`));
    if (this.closing.signal.aborted) return;
    try {
      await this.start();
    } catch (error) {
      this.fail(error instanceof Error ? error : new Error(String(error)));
    }
  }

  private async start(): Promise<void> {
    this.report({ state: "starting", reason: "Starting." });
    const python = await preparePython(this.context, this.log, this.closing.signal);
    const client = createClient(python, this.context, this.log, this.options);
    this.current = client;
    client.onNotification(statusChanged, this.report);
    client.onDidChangeState(({ newState }) => {
      if (client === this.current) this.follow(newState, client);
    });
    await client.start();
  }

  private follow(state: State, client: LanguageClient): void {
    if (state === State.Running) {
      this.report({ state: "idle", reason: "Ready." });
      // The state changes before the handshake ends; `start` resolves after it.
      client.start().then(
        () => this.started.fire(),
        () => {},
      );
    } else if (state === State.Starting) {
      this.report({ state: "starting", reason: "Starting." });
    } else {
      this.report({ state: "failed", reason: "The backend stopped. The log says why." });
    }
  }

  private fail(error: Error): void {
    if (error.name === "AbortError") {
      this.report({ state: "off", reason: "Setup was cancelled. Choose Restart to continue it." });
      return;
    }
    this.log.error(error.message);
    this.report({ state: "failed", reason: error.message });
    void showFailure(error.message);
  }
}
