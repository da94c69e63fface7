/** The life of the Python backend. There is at most one, and its absence always has a reason. */

import * as vscode from "vscode";
import type { Client } from "./client";
import { preparePython } from "./firstStart";
import {
  downloaded,
  type EditorOptions,
  gateOnlyChosen,
  type Status,
  showMessage,
  statusChanged,
} from "./protocol";
import { serialised } from "./serial";
import { writeSetting } from "./settings";
import { notify, showFailure } from "./views/notifications";

const MAX_CRASHES = 3;
const CRASH_MEMORY_MS = 3 * 60 * 1000;

export class Backend {
  private readonly started = new vscode.EventEmitter<Client>();
  private readonly closing = new AbortController();
  private current: Client | undefined;
  private crashes: number[] = [];
  private readonly replace = serialised(() => this.replaceClient());
  private starting = Promise.resolve();

  readonly onDidStart = this.started.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly options: () => EditorOptions,
    private readonly report: (status: Status) => void,
  ) {}

  /** The connection, while there is a backend to talk to. */
  get client(): Client | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** The same, once a start that is under way has ended. */
  async whenStarted(): Promise<Client | undefined> {
    await this.starting;
    return this.client;
  }

  restart(): Promise<void> {
    this.starting = this.replace();
    return this.starting;
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.restart();
  }

  private async replaceClient(): Promise<void> {
    const old = this.current;
    this.current = undefined;
    this.report({ state: "starting", reason: "Starting the backend." });
    await old?.dispose().catch((error) => this.log.warn(`The backend did not stop well: ${error}`));
    if (this.closing.signal.aborted) return;
    try {
      await this.start();
    } catch (error) {
      if (error instanceof Error && error.name === "AbortError") {
        this.report({ state: "off", reason: "Setup was cancelled. Choose Restart to continue." });
      } else {
        this.fail(error instanceof Error ? error.message : String(error));
      }
    }
  }

  private async start(): Promise<void> {
    const python = await preparePython(this.context, this.log, this.closing.signal);
    const { Client, State } = await import("./client");
    const client = new Client(python, this.context, this.log, this.options, () => {
      if (client === this.current) this.recover();
    });
    client.hear(statusChanged, this.report);
    client.hear(showMessage, ({ type, message }) =>
      notify(type === 1 ? "error" : type === 2 ? "warning" : "info", message),
    );
    client.hear(gateOnlyChosen, () => writeSetting("gateOnly", true));
    client.hear(downloaded, () => tickDownloadStep(this.context));
    // The state changes before the backend can speak, so this never hides a status of its own.
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running)
        this.report({ state: "idle", reason: "Open a file and type." });
    });
    await client.start().catch((error) => {
      throw new Error(`The backend could not start: ${client.lastWords ?? error.message ?? error}`);
    });
    this.current = client;
    this.started.fire(client);
  }

  private recover(): void {
    const now = Date.now();
    this.current = undefined;
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_MEMORY_MS), now];
    this.log.error("The backend stopped unexpectedly.");
    if (this.crashes.length <= MAX_CRASHES) void this.restart();
    else this.fail("The AI LSP backend keeps stopping, so it was not started again.");
  }

  private fail(reason: string): void {
    this.log.error(reason);
    this.report({ state: "failed", reason });
    void showFailure(reason);
  }
}

/** The editor misses the context key if it loads its walkthroughs later, so it is also told. */
async function tickDownloadStep({ extension }: vscode.ExtensionContext): Promise<void> {
  await vscode.commands.executeCommand("setContext", "aiLsp.isDownloaded", true);
  // It records the step, and then fails if the walkthrough is still loading.
  await vscode.commands
    .executeCommand("welcome.markStepComplete", `${extension.id}#start#download`)
    .then(undefined, () => {});
}
