/** What the editor and the backend say to each other beyond standard LSP. */

import { NotificationType, NotificationType0, RequestType, RequestType0 } from "vscode-jsonrpc";
import type { Position, Range } from "vscode-languageclient/node";

/** The kinds of document that the backend is told about. */
export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

export const REQUEST_CANCELLED = -32800;

export interface EditorOptions {
  /** Only what the user set, so that the backend's other sources of settings still count. */
  settings: Record<string, unknown>;
  interpreter: string | null;
  trusted: boolean;
  /** Another tool that draws ghost text here. */
  rival: string | null;
}

export interface Status {
  /** The last two are the editor's own: they describe a backend that cannot speak for itself. */
  state: "PASS" | "HOLD" | "UNCHECKED" | "working" | "idle" | "off" | "starting" | "failed";
  reason: string;
  subject?: "suggestion" | "own suggestion" | "file" | "agent";
  model?: string;
  /** The uses for which code leaves this machine. */
  remote?: string[];
}

export interface Cursor {
  uri: string;
  position: Position;
}

export const statusChanged = new NotificationType<Status>("aiLsp/status");
export const activeDocument = new NotificationType<Cursor>("aiLsp/activeDocument");
export const cursorMoved = new NotificationType0("aiLsp/cursorMoved");
export const optionsChanged = new NotificationType<{ settings: EditorOptions }>(
  "workspace/didChangeConfiguration",
);
export const gateOnlyChosen = new NotificationType0("aiLsp/gateOnlyChosen");
export const setup = new RequestType0<unknown, void>("aiLsp/setup");
export const lastHeld = new RequestType0<{ report: string } | null, void>("aiLsp/lastHeld");
export const statistics = new RequestType0<{ report: string }, void>("aiLsp/statistics");

// The gate.

export interface HeldChange {
  root: string;
  id: string;
}

export interface Row {
  label: string;
  kind: "section" | "note" | "symbol" | "caller" | "finding" | "PASS" | "HOLD" | "UNCHECKED";
  description: string;
  tooltip: string;
  /** Lines and columns start at 1. */
  link: { path: string; line: number; column: number } | null;
  held: HeldChange | null;
  children: Row[];
}

export const verdictsChanged = new NotificationType0("aiLsp/verdictsChanged");
export const symbolRows = new RequestType<Cursor, Row[], void>("aiLsp/symbolRows");
export const verdictRows = new RequestType0<Row[], void>("aiLsp/verdictRows");
export const approve = new RequestType<HeldChange, null, void>("aiLsp/approve");
export const agents = new RequestType0<{ host: string; title: string }[], void>("aiLsp/agents");
export const connect = new RequestType<
  { host: string; folder: string; remove: boolean },
  string,
  void
>("aiLsp/connect");

// Models.

export type Role = "completion" | "task";

export interface Service {
  provider: string;
  baseUrl: string;
}

export interface ServiceChoice extends Service {
  title: string;
  detail: string;
  asksAddress: boolean;
}

export type ModelChoice = Service & { role: Role; model: string };

export const keysChanged = new NotificationType<Record<string, string>>("aiLsp/keys");
export const services = new RequestType0<ServiceChoice[], void>("aiLsp/services");
export const keySlot = new RequestType<Service, { slot: string; required: boolean } | null, void>(
  "aiLsp/keySlot",
);
export const listModels = new RequestType<Service & { role: Role }, string[], void>(
  "aiLsp/listModels",
);
export const tryModel = new RequestType<ModelChoice, string, void>("aiLsp/tryModel");

// Tasks.

export interface Task {
  goal: string;
  mode: "repair" | "feature";
  folder: string;
}

/** Changes that wait for the user's yes. A missing text stands for no file. */
export interface Proposal {
  summary: string;
  evidence: string;
  verified: boolean;
  changes: { path: string; before: string | null; after: string | null }[];
}

export const taskStep = new NotificationType<{ text: string }>("aiLsp/taskStep");
export const hasChatModel = new RequestType0<boolean, void>("aiLsp/hasChatModel");
export const runTask = new RequestType<Task, Proposal, void>("aiLsp/runTask");
export const editSelection = new RequestType<
  { uri: string; range: Range; instruction: string },
  Proposal,
  void
>("aiLsp/editSelection");
export const applyProposal = new RequestType0<null, void>("aiLsp/applyProposal");
