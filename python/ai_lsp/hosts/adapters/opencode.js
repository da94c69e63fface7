// Written by `ai-lsp connect opencode`. To disconnect, run `ai-lsp connect opencode --remove`.

import { spawn } from "node:child_process";

const COMMAND = "{{command}}";
const MATCHER = "{{matcher}}";
const TOOLS = new RegExp(MATCHER);

function hook(payload) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND, { cwd: payload.cwd, shell: true, windowsHide: true });
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        printed[stream] += text;
      });
    }
    const fail = (cause) => {
      const remedy = "To disconnect it, delete .opencode/plugins/ai-lsp.js.";
      resolve({ failure: `AI LSP could not run: ${cause} ${remedy}` });
    };
    child.on("error", (error) => fail(error.message));
    child.on("close", () => {
      try {
        resolve(JSON.parse(printed.stdout));
      } catch {
        fail(printed.stderr.trim());
      }
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

export const AiLsp = async ({ client, directory }) => {
  const parents = new Map();
  const speakers = new Map();
  const refused = new Set();
  const interrupted = new Set();
  let lastStop = Promise.resolve();
  let wasAbsent = false;

  // A subagent's work is part of its parent's turn.
  const topmost = (id) => (parents.has(id) ? topmost(parents.get(id)) : id);

  async function ask(event, session, fields) {
    const common = { hook_event_name: event, session_id: topmost(session), cwd: directory };
    const answer = await hook({ ...common, ...fields });
    const message = answer.notice ?? answer.failure ?? (wasAbsent ? undefined : answer.absent);
    wasAbsent = Boolean(answer.absent);
    if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    return answer;
  }

  // OpenCode cannot be kept from stopping, so a refused stop goes back to it as a prompt.
  async function stop(id) {
    if (parents.has(id) || interrupted.has(id)) return;
    const { refusal } = await ask("session.idle", id, { stop_hook_active: refused.delete(id) });
    if (!refusal) return;
    refused.add(id);
    const body = { ...speakers.get(id), parts: [{ type: "text", text: refusal }] };
    client.session.promptAsync({ path: { id }, body }).catch(() => {});
    return refusal;
  }

  return {
    "chat.message": async ({ sessionID, agent, model }, { parts }) => {
      if (parents.has(sessionID)) return;
      interrupted.delete(sessionID);
      speakers.set(sessionID, { agent, model });
      await ask("chat.message", sessionID, { prompt: parts.map((part) => part.text).join("\n") });
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      if (!TOOLS.test(tool)) return;
      const { refusal, failure } = await ask("tool.execute.before", sessionID, { tool, args });
      if (refusal ?? failure) throw new Error(refusal ?? failure);
    },
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      if (!TOOLS.test(tool)) return;
      const { advice } = await ask("tool.execute.after", sessionID, { tool, args });
      if (advice) result.output += `\n\n${advice}`;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID);
      }
      if (type === "session.error") interrupted.add(properties.sessionID);
      if (type === "session.idle") lastStop = stop(properties.sessionID);
    },
    // `opencode run` leaves at the first stop, so all that remains is to tell the user.
    dispose: async () => {
      const refusal = await lastStop;
      if (refusal) console.error(refusal);
    },
  };
};
