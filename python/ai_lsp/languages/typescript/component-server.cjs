// The protocol's side of a server for components. A framework's folder supplies the answers.
//
// The makers' own servers leave scripts to a second server, keep a closed file's unsaved text, and
// call a file clean when they fail on it. So we use the libraries that those servers are made of.

const { createRequire } = require("node:module");
const { join } = require("node:path");

const [modules, ownTypeScript] = process.argv.slice(2);
const installed = createRequire(join(modules, "index.js"));
if (ownTypeScript) {
  require(ownTypeScript);
  require.cache[installed.resolve("typescript")] = require.cache[require.resolve(ownTypeScript)];
}
const ts = installed("typescript");
const lsp = installed("vscode-languageserver/node");
const { URI } = installed("vscode-uri");

// For code that no tsconfig covers.
const LOOSE_OPTIONS = {
  allowJs: true,
  strict: false,
  module: "esnext",
  moduleResolution: "bundler",
  target: "esnext",
  jsx: "preserve",
  resolveJsonModule: true,
  experimentalDecorators: true,
  allowImportingTsExtensions: true,
  noEmit: true,
};

const unsaved = new Map();
const pathOf = (uri) => URI.parse(uri).fsPath.replaceAll("\\", "/");

/** The disk, with the open files on top. */
const system = {
  ...ts.sys,
  watchFile: undefined,
  watchDirectory: undefined,
  readFile: (path) => unsaved.get(path) ?? ts.sys.readFile(path),
  fileExists: (path) => unsaved.has(path) || ts.sys.fileExists(path),
  directoryExists: (path) => ts.sys.directoryExists(path) || unsavedBelow(path).length > 0,
  readDirectory(folder, extensions, excludes, includes, depth) {
    const wanted = [folder, extensions, excludes, includes];
    const more = ts.matchFiles(...wanted, true, folder, depth, unsavedEntries, (path) => path);
    return [...new Set([...ts.sys.readDirectory(...wanted, depth), ...more])];
  },
};

function unsavedBelow(folder) {
  const prefix = folder.replace(/\/?$/, "/");
  const paths = [...unsaved.keys()].filter((path) => path.startsWith(prefix));
  return paths.map((path) => path.slice(prefix.length).split("/"));
}

function unsavedEntries(folder) {
  const below = unsavedBelow(folder);
  const names = (isFile) => below.filter((it) => isFile === (it.length === 1)).map((it) => it[0]);
  return { files: names(true), directories: [...new Set(names(false))] };
}

/** A diagnostic of the protocol, from one of TypeScript's and its place in the user's file. */
function toDiagnostic({ category, code, messageText }, range) {
  const severity = category === ts.DiagnosticCategory.Error ? 1 : 2;
  return { range, severity, code, message: ts.flattenDiagnosticMessageText(messageText, "\n") };
}

/** Several edits of the workspace as one, in the plainest of the protocol's forms. */
function joinEdits(workspaceEdits) {
  const changes = {};
  for (const each of workspaceEdits) {
    const listed = (each?.documentChanges ?? []).map((it) => [it.textDocument?.uri, it.edits]);
    for (const [uri, edits] of [...Object.entries(each?.changes ?? {}), ...listed]) {
      if (uri) changes[uri] = [...(changes[uri] ?? []), ...edits];
    }
  }
  return { changes };
}

/**
 * Serves what `start({ root, configs, isTrusted })` returns: `changed(path, cameOrWent)`,
 * `configOf(path)`, `diagnostics(path)`, `codeActions(path, params)`, `editsForMove(from, to)`,
 * and `questions`, by the protocol's name for each.
 */
function serve(start) {
  console.log = console.warn;
  const connection = lsp.createConnection(process.stdin, process.stdout);
  let checker;
  let assumedConfig;
  // One thing at a time, so that each answer is about the texts that were sent before it.
  let queue = Promise.resolve();
  const inTurn = (work) => (params, token) => {
    const result = queue.then(() => (token?.isCancellationRequested ? null : work(params)));
    queue = result.catch(() => {});
    return result;
  };
  // A change that is lost would make every later answer wrong.
  const onChange = (method, work) =>
    connection.onNotification(method, (params) => inTurn(work)(params).catch(die));

  async function show({ uri }, text) {
    const path = pathOf(uri);
    const before = system.readFile(path);
    if (text === undefined) unsaved.delete(path);
    else unsaved.set(path, text);
    const after = system.readFile(path);
    if (after !== before) await checker.changed(path, before === undefined || after === undefined);
  }

  connection.onInitialize(async ({ rootUri, initializationOptions: options }) => {
    const root = pathOf(rootUri);
    const configs = options.configs.map(pathOf);
    if (configs.length === 0) {
      assumedConfig = `${root}/jsconfig.json`;
      configs.push(assumedConfig);
      const exclude = ["**/node_modules", "**/dist", "**/build", "**/public", "**/*.min.js"];
      unsaved.set(assumedConfig, JSON.stringify({ compilerOptions: LOOSE_OPTIONS, exclude }));
    }
    checker = await start({ root, configs, isTrusted: options.isTrusted });
    for (const [name, ask] of Object.entries(checker.questions)) {
      const answer = (params) => ask(pathOf(params.textDocument.uri), params);
      connection.onRequest(`textDocument/${name}`, inTurn(answer));
    }
    return { capabilities: { textDocumentSync: 1, diagnosticProvider: {} } };
  });
  onChange("textDocument/didOpen", (it) => show(it.textDocument, it.textDocument.text));
  onChange("textDocument/didChange", (it) => show(it.textDocument, it.contentChanges[0].text));
  onChange("textDocument/didClose", (it) => show(it.textDocument, undefined));
  onChange("workspace/didChangeWatchedFiles", async ({ changes }) => {
    for (const { uri, type } of changes) {
      await checker.changed(pathOf(uri), type !== lsp.FileChangeType.Changed);
    }
  });
  connection.onRequest(
    "textDocument/diagnostic",
    inTurn(async ({ textDocument }) => ({
      kind: "full",
      items: await checker.diagnostics(pathOf(textDocument.uri)),
    })),
  );
  connection.onRequest(
    "custom/projectInfo",
    inTurn(async ({ textDocument }) => {
      const config = await checker.configOf(pathOf(textDocument.uri));
      return { configFilePath: config && config !== assumedConfig ? config : "" };
    }),
  );
  connection.onRequest(
    "textDocument/codeAction",
    inTurn(async (params) => {
      const actions = await checker.codeActions(pathOf(params.textDocument.uri), params);
      return (actions ?? []).map(({ title, edit }) => ({ title, edit: joinEdits([edit]) }));
    }),
  );
  connection.onRequest(
    "workspace/willRenameFiles",
    inTurn(async ({ files }) => {
      const edits = files.map((it) => checker.editsForMove(pathOf(it.oldUri), pathOf(it.newUri)));
      return joinEdits(await Promise.all(edits));
    }),
  );
  connection.listen();
}

function die(error) {
  console.error(error);
  process.exit(1);
}

module.exports = { LOOSE_OPTIONS, URI, installed, serve, system, toDiagnostic, ts, unsaved };
