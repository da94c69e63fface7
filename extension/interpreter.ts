/** The Python interpreter chosen in the editor: by our command, else in the Python extension. */

import * as vscode from "vscode";

const KEY = "interpreter.v1";

/** The part of the Python extension's API that we use. */
interface PythonEnvironments {
  known: readonly { path: string; executable: { uri?: vscode.Uri } }[];
  getActiveEnvironmentPath(): { path: string };
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

export class Interpreter implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable[] = [this.changed];
  private environments: PythonEnvironments | undefined;

  readonly onDidChange = this.changed.event;

  constructor(private readonly state: vscode.Memento) {
    // No event says that another extension became active, so look again whenever it may have.
    const attach = () => this.attach();
    this.subscriptions.push(
      vscode.window.onDidChangeActiveTextEditor(attach),
      vscode.window.onDidChangeTextEditorSelection(attach),
    );
    attach();
  }

  get path(): string | null {
    return this.chosen ?? this.activeInPythonExtension() ?? null;
  }

  get chosen(): string | undefined {
    return this.state.get<string>(KEY);
  }

  /** The interpreters that the Python extension has found. */
  get known(): string[] {
    return this.environments?.known.flatMap(({ executable }) => executable.uri?.fsPath ?? []) ?? [];
  }

  async choose(path: string | undefined): Promise<void> {
    await this.state.update(KEY, path);
    this.changed.fire();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private activeInPythonExtension(): string | undefined {
    const path = this.environments?.getActiveEnvironmentPath().path;
    // It answers with the bare command when nothing is selected.
    return path === "python" ? undefined : path;
  }

  private attach(): void {
    if (this.environments) return;
    const python = vscode.extensions.getExtension("ms-python.python");
    this.environments = python?.isActive ? python.exports?.environments : undefined;
    if (!this.environments) return;
    this.subscriptions.push(
      this.environments.onDidChangeActiveEnvironmentPath(() => this.changed.fire()),
    );
    this.changed.fire();
  }
}
