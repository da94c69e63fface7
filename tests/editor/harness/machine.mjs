/**
 * A stranger's machine: an empty home folder, Python but no Node on PATH, and no checkout.
 * Only the caches of downloads are shared with other runs.
 */

import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { venvProgram } from "../../../scripts/steps/setup.mjs";
import { CACHE } from "./programs.mjs";

const NETWORK_VARIABLE = /^(HF_|SSL_|UV_.*INDEX|npm_config_registry$)|_PROXY$|_CA_(CERTS|BUNDLE)$/i;

const QUIET_EDITOR = {
  "chat.disableAIFeatures": true,
  // Or the editor would disable the stand-in for Copilot.
  "chat.extensionUnification.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.acceptSuggestionOnEnter": "off",
  "editor.stickyScroll.enabled": false,
  "editor.fontSize": 15,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.startupEditor": "none",
};

export class Machine {
  root = realpathSync(mkdtempSync(join(tmpdir(), "ai-lsp-editor-")));
  home = join(this.root, "home folder");
  project = join(this.root, "my shop");
  userData = join(this.home, "editor");
  extensions = join(this.home, "extensions");
  #settings = {};

  constructor(files, settings) {
    // Through a link, as everything below /var is on macOS.
    mkdirSync(join(this.root, "disk"));
    link(join(this.root, "disk"), this.project);
    for (const [name, text] of Object.entries(files)) write(join(this.project, name), text);
    write(join(this.userData, "User/settings.json"), JSON.stringify(QUIET_EDITOR));
    this.changeSettings(settings);

    link(realpathSync(venvProgram("python")), join(this.home, "bin/python3"));
    mkdirSync(join(CACHE, "home/models"), { recursive: true });
    link(join(CACHE, "home/models"), join(this.home, "ai-lsp/models"));
  }

  get env() {
    const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name));
    return {
      ...Object.fromEntries(network),
      HOME: this.home,
      PATH: join(this.home, "bin"),
      AI_LSP_HOME: join(this.home, "ai-lsp"),
      UV_CACHE_DIR: execFileSync(venvProgram("uv"), ["cache", "dir"], { encoding: "utf8" }).trim(),
      npm_config_cache: join(CACHE, "npm"),
      // Keeps the editor from taking a fuller PATH from a login shell.
      VSCODE_CLI: "1",
    };
  }

  /** The texts of the editor's files whose paths match. */
  editorFiles(pattern) {
    return readdirSync(this.userData, { recursive: true })
      .filter((path) => pattern.test(path))
      .map((path) => readFileSync(join(this.userData, path), "utf8"));
  }

  /** The extensions that the editor has refused a proposed API. */
  usersOfProposedApi() {
    const refusals = this.editorFiles(/\.log$/)
      .join("\n")
      .matchAll(/'([^']+)' CANNOT use API proposal/g);
    return [...new Set([...refusals].map(([, extension]) => extension))];
  }

  changeSettings(changes) {
    Object.assign(this.#settings, changes);
    // To the editor this is a remote window, where settings of machine scope count only here.
    write(join(this.userData, "Machine/settings.json"), JSON.stringify(this.#settings));
  }

  /** Puts programs of this machine on the stranger's PATH. */
  install(programs) {
    for (const path of programs) link(path, join(this.home, "bin", basename(path)));
  }

  /** Makes Python, and so a first start, wait until the function that is returned is called. */
  stallPython() {
    const [python, flag] = [join(this.home, "bin/python3"), join(this.home, "stall")];
    const real = realpathSync(python);
    const script = `#!/bin/sh\nwhile [ -e "${flag}" ]; do /bin/sleep 0.1; done\n`;
    write(flag, "");
    rmSync(python);
    writeFileSync(python, script, { mode: 0o755 });
    return () => {
      for (const path of [flag, python]) rmSync(path);
      link(real, python);
    };
  }

  /** Installs a small extension from its manifest and the source of its one file. */
  addExtension(manifest, source) {
    const folder = join(this.extensions, manifest.name);
    const usual = { version: "1.0.0", engines: { vscode: "^1.105.0" }, main: "main.js" };
    write(join(folder, "package.json"), JSON.stringify({ ...usual, ...manifest }));
    write(join(folder, "main.js"), source);
  }

  /** As if the user had run `ai-lsp setup --no-model`, without the wait. */
  shareCheckers() {
    const env = { ...process.env, AI_LSP_HOME: join(CACHE, "home") };
    execFileSync(venvProgram("ai-lsp"), ["setup", "--no-model"], { env });
    link(join(CACHE, "home/checkers"), join(this.home, "ai-lsp/checkers"));
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
