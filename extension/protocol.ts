/** What the editor and the backend say to each other, where the language client does not. */

import type { Diagnostic, Position, Range, TextEdit } from "vscode-languageclient/node";

/** The kinds of document that the backend is told about. */
export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

export const REQUEST_CANCELLED = -32800;
/** The code of a failure that another key may mend. */
export const KEY_PROBLEM = 401;

/** A method's name. It carries the types of its parameter and its result. */
export type Message<Params = void, Result = void> = string & { types?: [Params, Result] };

export interface EditorOptions {
  /** Only what the user set, so that the backend's other sources of settings still count. */
  settings: Record<string, unknown>;
  interpreter: string | null;
  trusted: boolean;
  /** Another tool that draws ghost text here. */
  rival: string | null;
}

type Verdict = "PASS" | "HOLD" | "UNCHECKED";

export interface Status {
  /** The last two are the editor's own: they describe a backend that cannot speak for itself. */
  state: Verdict | "error" | "working" | "idle" | "off" | "starting" | "failed";
  reason: string;
  subject?: "suggestion" | "own suggestion" | "file" | "agent";
  /** How our suggestion begins, where another tool's may be the one on screen. */
  quote?: string;
  model?: string;
  /** The uses for which code leaves this machine. */
  remote?: string[];
}

export interface Cursor {
  uri: string;
  position: Position;
}

export const statusChanged: Message<Status> = "aiLsp/status";
/** The address is empty where no file is active. */
export const activeDocument: Message<Cursor> = "aiLsp/activeDocument";
export const cursorMoved: Message = "aiLsp/cursorMoved";
export const cursorCount: Message<{ count: number }> = "aiLsp/cursorCount";
export const downloaded: Message = "aiLsp/downloaded";
export const optionsChanged: Message<{ settings: EditorOptions }> =
  "workspace/didChangeConfiguration";
/** LSP's own. `type` is 1 for an error, 2 for a warning. */
export const showMessage: Message<{ type: number; message: string }> = "window/showMessage";
export const gateOnlyChosen: Message = "aiLsp/gateOnlyChosen";
export const setup: Message<void, unknown> = "aiLsp/setup";
export const lastHeld: Message<void, { report: string } | null> = "aiLsp/lastHeld";
export const statistics: Message<void, { report: string }> = "aiLsp/statistics";

// The gate.

export interface HeldEdit {
  root: string;
  id: string;
}

export interface Row {
  label: string;
  kind: "section" | "note" | "symbol" | "caller" | "cause" | "finding" | "approved" | Verdict;
  description: string;
  tooltip: string;
  /** Lines and columns start at 1. */
  link: { uri: string; line: number; column: number } | null;
  /** What a click opens for review. */
  edit: HeldEdit | null;
  children: Row[];
  isOpen: boolean;
}

/** A change for a person to look at. A missing text stands for no file. */
export interface Review {
  title: string;
  summary: string;
  evidence: string;
  action: "apply" | "approve" | "repair" | null;
  isSound: boolean;
  changes: {
    uri: string;
    before: string | null;
    after: string | null;
    /** Findings, on lines of `after` that start at 1. */
    marks: { line: number; message: string }[];
  }[];
}

export const personNeeded: Message<{ message: string; edit: HeldEdit }> = "aiLsp/personNeeded";
export const heldEdit: Message<HeldEdit, Review> = "aiLsp/heldEdit";
export const verdictsChanged: Message = "aiLsp/verdictsChanged";
export const symbolRows: Message<Cursor, Row[]> = "aiLsp/symbolRows";
export const verdictRows: Message<void, Row[]> = "aiLsp/verdictRows";
export const approve: Message<HeldEdit, null> = "aiLsp/approve";
export const agents: Message<void, { host: string; title: string }[]> = "aiLsp/agents";
export const connect: Message<{ host: string; folder: string; remove: boolean }, string> =
  "aiLsp/connect";

// Next edits.

export interface NextEdits {
  errors: number;
  edits: number;
  next: {
    id: string;
    reason: string;
    edit: { textDocument: { uri: string; version?: number | null }; edits: TextEdit[] };
  } | null;
}

/** LSP's own. */
export const diagnosticsChanged: Message<{ uri: string; diagnostics: Diagnostic[] }> =
  "textDocument/publishDiagnostics";
export const nextEditsChanged: Message<NextEdits> = "aiLsp/nextEdits";
export const dismissEdit: Message<{ id: string }> = "aiLsp/dismissEdit";
export const offerEdits: Message<{ isWanted: boolean }> = "aiLsp/offerEdits";
export const reviewRepairs: Message<void, Review> = "aiLsp/reviewRepairs";
export const applyRepairs: Message<void, null> = "aiLsp/applyRepairs";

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

export const keysChanged: Message<Record<string, string>> = "aiLsp/keys";
export const services: Message<void, ServiceChoice[]> = "aiLsp/services";
export const keySlot: Message<Service, { slot: string; required: boolean } | null> =
  "aiLsp/keySlot";
export const listModels: Message<Service & { role: Role }, string[]> = "aiLsp/listModels";
export const tryModel: Message<ModelChoice, string> = "aiLsp/tryModel";

// Tasks.

export interface Task {
  goal: string;
  mode: "repair" | "feature";
  folder: string;
}

export const taskStep: Message<{ text: string }> = "aiLsp/taskStep";
export const hasChatModel: Message<void, boolean> = "aiLsp/hasChatModel";
export const runTask: Message<Task, Review> = "aiLsp/runTask";
export const editSelection: Message<{ uri: string; range: Range; instruction: string }, Review> =
  "aiLsp/editSelection";
export const applyProposal: Message<void, null> = "aiLsp/applyProposal";
