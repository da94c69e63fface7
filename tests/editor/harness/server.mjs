/** code-server, which is real VS Code, on loopback with the built VSIX installed. */

import { execFileSync, spawn } from "node:child_process";
import { THIS_TARGET, vsixPath } from "../../../scripts/steps/vsix.mjs";
import { codeServer } from "./programs.mjs";
import { until } from "./until.mjs";

const FLAGS = [
  ...["--auth", "none", "--bind-addr", "127.0.0.1:0"],
  ...["--disable-telemetry", "--disable-update-check", "--disable-proxy"],
];

export class Server {
  #output = "";
  #child;

  constructor(machine, asksForTrust) {
    const args = [
      codeServer.entry,
      "--user-data-dir",
      machine.userData,
      "--extensions-dir",
      machine.extensions,
    ];
    // An empty gallery: the editor asks no store about anything.
    const options = { cwd: machine.home, env: { ...machine.env, EXTENSIONS_GALLERY: "{}" } };
    execFileSync(codeServer.node, [...args, "--install-extension", vsixPath(THIS_TARGET)], options);

    const flags = asksForTrust ? FLAGS : [...FLAGS, "--disable-workspace-trust"];
    this.#child = spawn(codeServer.node, [...args, ...flags], { ...options, detached: true });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.on("data", (text) => {
        this.#output += text;
      });
    }
  }

  address() {
    return until("code-server to listen", () => {
      if (this.#child.exitCode !== null) throw new Error(`code-server ended:\n${this.#output}`);
      return /listening on (http:\S+)/.exec(this.#output)?.[1];
    });
  }

  /** The editor's own processes, and all that they started. */
  processes() {
    const all = livingProcesses();
    const family = all.filter(({ pid }) => pid === this.#child.pid);
    for (const member of family) family.push(...all.filter(({ parent }) => parent === member.pid));
    return family;
  }

  /** Kills the editor's own processes, as a crash would. Returns the others as they were. */
  crash() {
    const family = this.processes();
    const isEditor = ({ command }) =>
      command.includes("share/code-server") && !command.includes("-m ai_lsp");
    for (const { pid } of family.filter(isEditor)) kill(pid);
    return family.filter((member) => !isEditor(member));
  }

  stop() {
    const family = this.processes();
    kill(-this.#child.pid);
    for (const { pid } of family) kill(pid);
  }
}

export function livingProcesses() {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)]
    .filter(([, , , state]) => !state.startsWith("Z"))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}
