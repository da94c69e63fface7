// Checks a Svelte project, scripts included, with the parts of Svelte's own language server.

const { existsSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const shared = require("../typescript/component-server.cjs");

const { URI, installed, serve, system, toDiagnostic, ts } = shared;
const part = (name) => require(join(dirname(installed.resolve("svelte-language-server")), name));
const { Document, DocumentManager } = part("lib/documents");
const { configLoader } = part("lib/documents/configLoader");
const { getPackageInfo, setIsTrusted } = part("importPackage");
const { LSConfigManager } = part("ls-config");
const { LSAndTSDocResolver, SveltePlugin, TypeScriptPlugin } = part("plugins");
const { DocumentSnapshot } = part("plugins/typescript/DocumentSnapshot");
const { forAllServices } = part("plugins/typescript/service");
const { isInGeneratedCode } = part("plugins/typescript/features/utils");

const isComponent = (path) => path.endsWith(".svelte");
const SCRIPT = /\.([cm]?[jt]sx?|json)$/;
// SvelteKit keeps a retyped copy of a route's script, from which a page's `data` has its type.
const ROUTE_SCRIPT = /^(.*)(\/src\/routes\/(?:.*\/)?)(\+[^/]*\.[jt]s)$/;
const COPY_OF_ROUTE_SCRIPT = /^(.*)\/\.svelte-kit\/types(\/.*\/)proxy(\+[^/]*)$/;

/** It also takes a script where it expects a component, so that its features serve both. */
class Resolver extends LSAndTSDocResolver {
  async getOrCreateSnapshot(file) {
    const path = typeof file === "string" ? file : file.getFilePath();
    // JavaScript is checked too. The gate knows how far to believe that.
    const { compilerOptions } = await this.getTSService(path);
    compilerOptions.allowJs ??= !!compilerOptions.checkJs;
    compilerOptions.checkJs = true;
    return super.getOrCreateSnapshot(isComponent(path) ? file : path);
  }

  // A question about a move moves nothing.
  async updateSnapshotPath() {}
}

/** Loading svelte.config.js or vite.config.js would run the project, which writes files. */
function replaceProjectConfig(root) {
  const { major, minor } = getPackageInfo("svelte", root).version;
  const allowsAwait = major > 5 || (major === 5 && minor >= 36);
  const stripsTypes = ({ content, attributes, filename }) => {
    if (!["ts", "typescript"].includes(attributes.lang)) return undefined;
    const compilerOptions = { target: "esnext", sourceMap: true, verbatimModuleSyntax: true };
    const output = ts.transpileModule(content, { fileName: filename, compilerOptions });
    return { code: output.outputText, map: output.sourceMapText };
  };
  const blanksDialects = ({ content, attributes }) =>
    attributes.lang || attributes.type ? { code: content.replace(/\S/g, " ") } : undefined;
  configLoader.setDisabled(true);
  configLoader.disabledConfig = {
    preprocess: { script: stripsTypes, style: blanksDialects },
    compilerOptions: { generate: false, ...(allowsAwait && { experimental: { async: true } }) },
  };
}

/** The disk as it would be after `svelte-kit sync` had copied the routes' scripts again. */
async function withCurrentCopies(root) {
  if (!existsSync(join(root, ".svelte-kit"))) return system;
  const kit = join(root, "node_modules/@sveltejs/kit/src/core/sync/write_types/index.js");
  const retype = existsSync(kit) && (await import(pathToFileURL(kit))).tweak_types;
  const readFile = (path) => {
    const source = path.replace(COPY_OF_ROUTE_SCRIPT, "$1$2$3");
    const text = retype && source !== path && system.fileExists(path) && system.readFile(source);
    return (text && retype(text, source.includes(".server."))?.code) || system.readFile(path);
  };
  return { ...system, readFile };
}

serve(async ({ root, isTrusted }) => {
  setIsTrusted(isTrusted);
  replaceProjectConfig(root);
  const tsSystem = isTrusted ? await withCurrentCopies(root) : system;
  const folders = [URI.file(root).toString()];
  const settings = new LSConfigManager();
  settings.updateIsTrusted(isTrusted);
  const documents = new DocumentManager(({ uri, text }) => new Document(uri, text));
  const resolver = new Resolver(documents, folders, settings, { tsSystem });
  const types = new TypeScriptPlugin(settings, resolver, folders, documents);
  const compiler = new SveltePlugin(settings);
  const snapshots = resolver.globalSnapshotsManager;
  // TypeScript takes a version that it has seen for the same text, even after a file was gone.
  let version = 1;
  const everLoaded = new Set();
  let wasAsked = false;

  function reload(path) {
    const uri = URI.file(path).toString();
    version += 2;
    if (isComponent(path)) {
      const document = documents.openClientDocument({ uri, text: system.readFile(path) });
      return Object.assign(document, { version });
    }
    const snapshot = DocumentSnapshot.fromNonSvelteFilePath(path, tsSystem);
    snapshots.set(path, Object.assign(snapshot, { version, openedByClient: true }));
    return undefined;
  }

  /** Opening a file makes TypeScript start over, so only one that no tsconfig covers is opened. */
  async function documentOf(path) {
    wasAsked = true;
    const service = await resolver.getTSService(path);
    service.getService();
    const known = snapshots.get(path);
    if (!known || !(service.tsconfigPath || known.isOpenedInClient())) reload(path);
    const uri = URI.file(path).toString();
    return isComponent(path) ? documents.get(uri) : new Document(uri, system.readFile(path), true);
  }

  async function changed(path, cameOrWent) {
    if (!isComponent(path) && !SCRIPT.test(path)) return;
    // A question that loads a file leaves the project marked as changed, and it would miss this.
    if (wasAsked) await forAllServices((each) => each.getService());
    wasAsked = false;
    if (snapshots.get(path)) everLoaded.add(path);
    if (!system.fileExists(path)) await resolver.deleteSnapshot(path);
    else if (everLoaded.has(path) || documents.get(URI.file(path).toString())) {
      const document = reload(path);
      if (document) await resolver.updateSnapshot(document);
    }
    if (cameOrWent) {
      await resolver.updateProjectFiles([path]);
      await resolver.invalidateModuleCache([path]);
    }
    if (ROUTE_SCRIPT.test(path) && !path.includes("/.svelte-kit/")) {
      await changed(path.replace(ROUTE_SCRIPT, "$1/.svelte-kit/types$2proxy$3"), false);
    }
  }

  async function scriptDiagnostics(document) {
    const { lang, tsDoc } = await resolver.getLSAndTSDoc(document);
    const { filePath } = tsDoc;
    const found = [
      ...lang.getSyntacticDiagnostics(filePath),
      ...lang.getSemanticDiagnostics(filePath),
    ];
    const position = (offset) => tsDoc.getOriginalPosition(tsDoc.positionAt(offset));
    return found
      .filter(({ start, length }) => !isInGeneratedCode(tsDoc.getFullText(), start, start + length))
      .map((it) =>
        toDiagnostic(it, { start: position(it.start), end: position(it.start + it.length) }),
      );
  }

  const ask = (method, ...names) => {
    return async (path, params) =>
      types[method](await documentOf(path), ...names.map((name) => params[name]));
  };
  return {
    changed,
    configOf: async (path) => (await resolver.getTSService(path)).tsconfigPath,
    async diagnostics(path) {
      const document = await documentOf(path);
      if (!isComponent(path)) return scriptDiagnostics(document);
      return [
        ...(await compiler.getDiagnostics(document)),
        ...(await types.getDiagnostics(document)),
      ];
    },
    codeActions: ask("getCodeActions", "range", "context"),
    async editsForMove(from, to) {
      const [oldUri, newUri] = [from, to].map((path) => URI.file(path).toString());
      wasAsked = true;
      const edit = await types.updateImports({ oldUri, newUri });
      for (const { textDocument } of edit.documentChanges) {
        if (textDocument.uri === newUri) textDocument.uri = oldUri;
      }
      return edit;
    },
    questions: {
      documentSymbol: ask("getDocumentSymbols"),
      hover: ask("doHover", "position"),
      definition: ask("getDefinitions", "position"),
      references: ask("findReferences", "position", "context"),
      completion: ask("getCompletions", "position"),
      signatureHelp: ask("getSignatureHelp", "position"),
      implementation: ask("getImplementation", "position"),
    },
  };
});
