// Checks a Vue project, scripts included, with the libraries behind vue-tsc and Vue's extension.

const { dirname } = require("node:path").posix;
const { isDeepStrictEqual } = require("node:util");
const shared = require("../typescript/component-server.cjs");

const { LOOSE_OPTIONS, URI, installed, serve, system, toDiagnostic, ts, unsaved } = shared;
const vue = installed("@vue/language-core");
const volar = installed("@volar/language-service");
const { createLanguageServiceHost, resolveFileLanguageId } = installed("@volar/typescript");
const typeScriptFeatures = installed("volar-service-typescript");

const COMPONENTS = [{ extension: "vue", isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }];
// The compiler's later codes are rules of Vue 3, and these are faults in any markup.
const LAST_MARKUP_ERROR = 27;
const uris = new Map();
// A URI remembers its spellings, and Volar asks for those of every file at each change.
const asUri = (path) => uris.get(path) ?? uris.set(path, URI.file(path)).get(path);
const asFileName = (uri) => uri.fsPath.replaceAll("\\", "/");
const uriConverter = { asUri, asFileName };

const snapshots = new Map();
let textVersion = 0;
// A new `version` makes Volar resolve imports again.
const sys = { ...system, version: 0 };

function snapshotOf(path) {
  if (!snapshots.has(path)) {
    const text = system.readFile(path);
    snapshots.set(path, text === undefined ? undefined : ts.ScriptSnapshot.fromString(text));
  }
  return snapshots.get(path);
}

/** The files of one tsconfig, or without one, the open files that no tsconfig names. */
class Project {
  #parsed;
  #parsedAt;
  #service;
  #resolvedAt;
  looseFiles = [];

  constructor(folder, config) {
    this.folder = folder;
    this.config = config;
  }

  get settings() {
    if (this.#parsedAt !== sys.version) {
      const json = this.config
        ? ts.readConfigFile(this.config, sys.readFile).config
        : { compilerOptions: LOOSE_OPTIONS, files: [] };
      const where = [this.folder, undefined, this.config, undefined, COMPONENTS];
      this.#parsed = ts.parseJsonConfigFileContent(json, sys, ...where);
      // JavaScript is checked too. The gate knows how far to believe that.
      const { options } = this.#parsed;
      Object.assign(options, { allowJs: options.allowJs ?? !!options.checkJs, checkJs: true });
      if (this.config?.endsWith("jsconfig.json")) {
        // It mostly has only `paths`, and under TypeScript's old defaults a component has no type.
        options.target ??= ts.ScriptTarget.ESNext;
        options.module ??= ts.ModuleKind.Preserve;
        options.jsx ??= ts.JsxEmit.Preserve;
      }
      this.#parsedAt = sys.version;
    }
    return this.#parsed;
  }

  get program() {
    const program = this.service.context.inject("typescript/languageService").getProgram();
    this.#resolvedAt = sys.version;
    return program;
  }

  get service() {
    this.#service ??= this.#createService();
    return this.#service;
  }

  imports(path) {
    return this.settings.fileNames.length > 0 && this.program.getSourceFile(path) !== undefined;
  }

  #createService() {
    const { vueOptions } = this.config
      ? vue.createParsedCommandLine(ts, sys, this.config)
      : vue.createParsedCommandLineByJson(ts, sys, this.folder, {});
    const plugin = vue.createVueLanguagePlugin(ts, this.settings.options, vueOptions, asFileName);
    const plugins = [plugin, { getLanguageId: (uri) => resolveFileLanguageId(uri.path) }];
    const scripts = volar.createUriMap(sys.useCaseSensitiveFileNames);
    const language = volar.createLanguage(plugins, scripts, (uri) => {
      const snapshot = snapshotOf(asFileName(uri));
      if (snapshot) language.scripts.set(uri, snapshot);
      else language.scripts.delete(uri);
    });
    const getProjectVersion = () => `${textVersion} ${this.looseFiles}`;
    const host = createLanguageServiceHost(ts, sys, language, asUri, {
      getCurrentDirectory: () => this.folder,
      getCompilationSettings: () => this.settings.options,
      getScriptFileNames: () => (this.config ? this.settings.fileNames : this.looseFiles),
      getProjectVersion,
    });
    Object.assign(host.languageServiceHost, {
      // Volar's own misses a change to a script that comes with one to a component's style.
      getProjectVersion,
      // Its own makes TypeScript drop the program, and then fail once a component changes `lang`.
      getTypeRootsVersion: () => 0,
      hasInvalidatedResolutions: () => this.#resolvedAt !== sys.version,
    });
    // Projects number a file's versions differently, so they must not share its syntax tree.
    const unshared = { ...ts, createLanguageService: (each) => ts.createLanguageService(each) };
    const features = typeScriptFeatures.create(unshared, { disableAutoImportCache: true });
    const environment = { workspaceFolders: [asUri(this.folder)] };
    const typescript = { configFileName: this.config, sys, uriConverter, ...host };
    return volar.createLanguageService(language, features, environment, { typescript });
  }

  diagnostics(path) {
    const { context } = this.service;
    const { program } = this;
    const file = program.getSourceFile(path);
    const script = context.language.scripts.get(URI.file(path));
    const document = context.documents.get(script.id, script.languageId, script.snapshot);
    const range = (start, end) => ({
      start: document.positionAt(start),
      end: document.positionAt(end),
    });
    const { root, languagePlugin } = script.generated ?? {};
    const code = root && languagePlugin.typescript.getServiceScript(root).code;
    const map = root && context.language.maps.get(code, script);
    const placed = (each) => {
      const span = [each.start, each.start + each.length];
      const isShown = (data) => volar.shouldReportDiagnostics(data, "ts", each.code);
      const [place] = map ? map.toSourceRange(...span, true, isShown) : [span];
      return place ? [toDiagnostic(each, range(place[0], place[1]))] : [];
    };
    const malformed = program.getSyntacticDiagnostics(file);
    const inCode = malformed.flatMap(placed);
    if (malformed.length > 0 && inCode.length === 0) {
      // In `{{ a + }}`, the parser stumbles only over the generated code that follows.
      const end = endOfSourceBefore(malformed[0].start, code.mappings);
      inCode.push(toDiagnostic(malformed[0], range(end, end)));
    }
    inCode.push(...program.getSemanticDiagnostics(file).flatMap(placed));
    const inMarkup = (root ? markupErrors(root) : []).map(({ message, loc, offset }) => ({
      range: range(offset + (loc?.start.offset ?? 0), offset + (loc?.end.offset ?? 0)),
      code: "markup",
      message,
    }));
    return [...inMarkup, ...inCode];
  }
}

/** Where the user's code ends that was last copied before an offset of the generated code. */
function endOfSourceBefore(offset, mappings) {
  const pieces = mappings.flatMap(({ generatedOffsets, sourceOffsets, lengths }) =>
    generatedOffsets.map((at, index) => ({ at, end: sourceOffsets[index] + lengths[index] })),
  );
  const earlier = pieces.filter(({ at }) => at <= offset).sort((a, b) => a.at - b.at);
  return earlier.at(-1)?.end ?? 0;
}

/** What Vue's compiler refuses, which vue-tsc does not report. Each has its block's `offset`. */
function markupErrors({ vueSfc, ir: { template }, vueCompilerOptions }) {
  const isInTemplate = ({ loc }) =>
    template &&
    loc?.start.offset >= template.startTagEnd &&
    loc.start.offset < template.endTagStart;
  const at = (offset) => (error) => ({ ...error, message: error.message, offset });
  const errors = [
    ...vueSfc.errors.filter((error) => "code" in error && !isInTemplate(error)).map(at(0)),
    ...(template?.errors ?? []).map(at(template?.startTagEnd)),
  ];
  return errors.filter(({ code }) => vueCompilerOptions.target >= 3 || code <= LAST_MARKUP_ERROR);
}

/** A tsconfig can name plugins for Vue, which are the workspace's code. */
function refusePlugins() {
  const { prototype } = vue.CompilerOptionsResolver;
  const { addConfig } = prototype;
  prototype.addConfig = function (options, folder) {
    addConfig.call(this, { ...options, plugins: [] }, folder);
  };
}

serve(({ root, configs, isTrusted }) => {
  if (!isTrusted) refusePlugins();
  const projects = configs.map((config) => new Project(dirname(config), config));
  const loose = new Project(root);

  function projectOf(path) {
    const naming = (file) => projects.find((each) => each.settings.fileNames.includes(file));
    const owner = naming(path) ?? projects.find((each) => each.imports(path));
    if (!owner) {
      const files = new Set([...unsaved.keys(), path]);
      loose.looseFiles = [...files].filter((file) => !file.endsWith(".json") && !naming(file));
    }
    return owner ?? loose;
  }

  const ask = (method, ...names) => {
    return (path, params) =>
      projectOf(path).service[method](URI.file(path), ...names.map((name) => params[name]));
  };
  return {
    changed(path, cameOrWent) {
      snapshots.delete(path);
      textVersion += 1;
      if (cameOrWent) sys.version += 1;
    },
    configOf: (path) => projectOf(path).config,
    diagnostics: (path) => projectOf(path).diagnostics(path),
    async codeActions(path, { range, context }) {
      // Volar has fixes only for diagnostics that bear its own marks.
      const { service } = projectOf(path);
      const found = await service.getDiagnostics(URI.file(path));
      const diagnostics = found.filter((each) => isDeepStrictEqual(each.range, range));
      return service.getCodeActions(URI.file(path), range, { ...context, diagnostics });
    },
    editsForMove: (from, to) =>
      projectOf(from).service.getFileRenameEdits(URI.file(from), URI.file(to)),
    questions: {
      documentSymbol: ask("getDocumentSymbols"),
      hover: ask("getHover", "position"),
      definition: ask("getDefinition", "position"),
      references: ask("getReferences", "position", "context"),
      completion: ask("getCompletionItems", "position"),
      signatureHelp: ask("getSignatureHelp", "position"),
      implementation: ask("getImplementations", "position"),
    },
  };
});
