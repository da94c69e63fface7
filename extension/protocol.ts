/** What the editor and the backend say to each other beyond standard LSP. */

import { NotificationType, type Position, RequestType0 } from "vscode-languageclient/node";

export interface EditorOptions {
  /** Only what the user set, so that the backend's other sources of settings still count. */
  settings: Record<string, unknown>;
  interpreter: string | null;
}

export interface Status {
  /** The last two are the editor's own: they describe a backend that cannot speak for itself. */
  state: "PASS" | "HOLD" | "UNCHECKED" | "working" | "idle" | "off" | "starting" | "failed";
  reason: string;
  model?: string;
}

export const statusChanged = new NotificationType<Status>("aiLsp/status");

export const activeDocument = new NotificationType<{ uri: string; position: Position }>(
  "aiLsp/activeDocument",
);

export const optionsChanged = new NotificationType<{ settings: EditorOptions }>(
  "workspace/didChangeConfiguration",
);

export const lastHeld = new RequestType0<{ report: string } | null, void>("aiLsp/lastHeld");

export const setup = new RequestType0<unknown, void>("aiLsp/setup");
