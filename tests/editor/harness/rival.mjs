/** A stand-in for Copilot: its identifier, its setting, and ghost text that nobody has checked. */

export const RIVAL_TEXT = ".invented_by_rival()";

const MANIFEST = {
  publisher: "GitHub",
  name: "copilot",
  activationEvents: ["onStartupFinished"],
  capabilities: { untrustedWorkspaces: { supported: true } },
  contributes: {
    configuration: {
      properties: { "github.copilot.enable": { type: "object", default: { "*": true } } },
    },
  },
};

const SOURCE = `
const vscode = require("vscode");
exports.activate = () => {
  vscode.languages.registerInlineCompletionItemProvider("python", {
    provideInlineCompletionItems: (document, at) =>
      document.lineAt(at).text.endsWith("theirs = math")
        ? [new vscode.InlineCompletionItem("${RIVAL_TEXT}", new vscode.Range(at, at))]
        : [],
  });
  // A proposed API, which the editor must refuse.
  setTimeout(() => vscode.window.onDidWriteTerminalData(() => {}));
};`;

export function installRival(machine) {
  machine.addExtension(MANIFEST, SOURCE);
}
