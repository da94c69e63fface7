"""The evidence for and against errors in TypeScript and JavaScript."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.evidence import DynamicEvidence, not_installed
from ai_lsp.languages.typescript import tsconfig
from ai_lsp.languages.typescript.builds import exports_unbuilt, is_unbuilt
from ai_lsp.languages.typescript.diagnostics import NODE_GLOBALS, TEST_GLOBALS
from ai_lsp.lsp.config_files import parse_settings, table_at
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles

_ASSET = re.compile(
    r"\.(s?[ac]ss|less|styl|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|mp[34]|webm|wav|wasm|html"
    r"|mdx?|txt|csv|ya?ml|graphql|gql|vue|svelte|astro)$|[?!]|^(virtual|astro|https?):"
)
_ALIAS = re.compile(r"@/|[~$]|src/")
_NAMESPACE = re.compile(r'typeof import\("([^"]+)".*')
_RECEIVER = re.compile(r"(?<![\w$.])([\w$]+)\.\Z")
_NOT_IN_A_REGISTRY = ("workspace:", "file:", "link:", "portal:")
_NODE_MODULE = re.compile(
    r"node:|(assert|buffer|child_process|crypto|events|fs|https?|net|os|path|process|readline"
    r"|stream|url|util|worker_threads|zlib)(/|$)"
)
_HOST_GLOBAL = re.compile(
    rf"{NODE_GLOBALS}|{TEST_GLOBALS}|__\w+|process|Buffer|require|module|it|test|describe"
    r"|chrome|browser|clients|Deno|Bun|jQuery|\$"
)
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_DENO_FILES = ("deno.json", "deno.jsonc", "import_map.json")
_GLOBAL = (
    r"(window|globalThis|global|self)\.{}\s*=(?!=)|/\*\s*globals?\s[^*]*{}"
    r"""|{}["']?: *["'](readonly|writable)["']"""  # In ESLint's settings.
)
_TOP_LEVEL = r"^((async )?function\*?|var|let|const|class) {}"
_MODULE_SYNTAX = re.compile(r"^\s*(import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)
_OPTIONAL_REQUIRE = re.compile(r"\btry\s*\{[^{}]*\b(require|import)\(\s*\Z")
_BUILT_IN_TYPES = frozenset(
    {"string", "number", "boolean", "bigint", "Array", "Map", "Set", "WeakMap", "Promise", "Date"}
    | {"RegExp", "Math", "JSON", "Console", "URL", "URLSearchParams", "Response", "Storage"}
    | {f"{name}Constructor" for name in ("Object", "Array", "String", "Number", "Promise", "Date")}
)


class ScriptEvidence(DynamicEvidence):
    built_in_types = _BUILT_IN_TYPES
    open_types = re.compile(
        r"Mixin|^(object|\(.*\) => .*|\{\}|Readonly<\{\}>.*|never|unknown|Object|Function|Error"
        r"|typeof globalThis|Window.*|Event|EventTarget.*|(Child|Parent)?Node|(HTML)?Element"
        r"|Navigator)$"
    )
    member_definition = r"class {}|^[ \t]*{}\s*[:=(]|\.{}\s*=(?!=)"
    member_given_from_outside = r"(?<!this)(?<!self)\.{}\s*=(?!=)"
    subclass_declaration = r"class \w+ extends [^{]*{}"
    class_declaration = (
        r"(?P<decorators>(?:^[ \t]*@.*\n)*)^(?P<margin>[ \t]*)(?:export |default )*class {}"
        r"(?: extends (?P<bases>[^{\n]+))?.*(?P<body>(?:\n(?:(?P=margin)[ \t].*)?$)*)"
    )
    adds_members = re.compile(r"Object\.(assign|defineProp)|this\[")

    def missing_dependency(self, error: Finding) -> str:
        may_be_given = error.kind is Kind.UNDEFINED_NAME or (
            error.kind is Kind.MISSING_IMPORT and not re.match(r"\.[./]*\w", error.name)
        )
        if may_be_given and (base := self._ungenerated_base()):
            return f"The tsconfig extends {base}, which the project has not generated yet."
        if error.kind is Kind.MISSING_IMPORT and not _NODE_MODULE.match(error.name):
            return self._missing_module(error.name)
        is_hosts_name = error.kind is Kind.UNDEFINED_NAME and _HOST_GLOBAL.fullmatch(error.name)
        is_hosts_member = error.owner == "ImportMeta" and not self.project.is_type_checked
        is_global = is_hosts_name or is_hosts_member
        if not is_global and error.kind not in (Kind.MISSING_IMPORT, Kind.MISSING_TYPES):
            return ""
        if not self.project.is_type_checked:
            return "Some packages or globals have no types here. Install their @types packages."
        return _not_installed(
            name
            for name in self._absent_packages()
            if name.startswith("@types/") or re.search(f"['\"]{re.escape(name)}[/'\"]", self.text)
        )

    def confirms(self, error: Finding) -> bool:
        if error.kind is Kind.MISSING_MEMBER:
            return self.is_invented(error, error.owner)
        if error.kind is Kind.UNDEFINED_NAME and not self.project.is_type_checked:
            return not self._may_be_global(error.name)
        if error.kind is Kind.MISSING_IMPORT and not self.project.is_type_checked:
            start = error.place.start
            is_optional = _OPTIONAL_REQUIRE.search(self.text, max(0, start - 300), start)
            return not is_optional or error.name.startswith(".")
        return True

    def may_be_written_later(self, error: Finding) -> bool:
        if namespace := _NAMESPACE.fullmatch(error.owner):
            return self._is_own(namespace[1])
        if error.kind is Kind.MISSING_IMPORT:
            return self._is_own(error.name)
        if error.kind is Kind.MISSING_MEMBER and "Property" not in error.message:
            return self._is_own(error.owner)
        receiver = _RECEIVER.search(self.text, max(0, error.place.start - 80), error.place.start)
        if error.owner.startswith("{") and receiver:  # The type of an object literal has no name.
            own = rf"""\bconst {re.escape(receiver[1])} *= *(\{{|require\(["']\.)"""
            return bool(re.search(own, self.text)) or self.has(receiver[1], own)
        return super().may_be_written_later(error)

    def is_asset(self, module: str) -> bool:
        return bool(_ASSET.search(module))

    def _may_be_global(self, name: str) -> bool:
        """Scripts that are no modules share their top level, as in a web page."""
        is_tested = re.search(rf"\btypeof {re.escape(name)}\s*[!=]=", self.text)
        declaring = () if _MODULE_SYNTAX.search(self.text) else self.search(name, _TOP_LEVEL)
        is_shared = any(not _MODULE_SYNTAX.search(found.string) for found in declaring)
        return bool(is_tested) or is_shared or self.has(name, _GLOBAL)

    def _is_own(self, module: str) -> bool:
        """Whether an import leads into the workspace: by its path, or through an alias."""
        file = tsconfig.nearest(self.path.parent, self.trial.files)
        configs = tsconfig.with_references(file, self.trial.files) if file else []
        aliases = (alias for each in configs for alias in table_at(each.options, "paths"))
        is_aliased = _ALIAS.match(module) or any(fnmatch(module, it) for it in aliases if it != "*")
        is_own = is_aliased or module.startswith((".", "#")) or Path(module).is_absolute()
        return bool(is_own) and "node_modules" not in module

    def _ungenerated_base(self) -> str:
        file = tsconfig.nearest(self.path.parent, self.trial.files)
        return self.trial.files.once(tsconfig.read, file).ungenerated_base if file else ""

    def _absent_packages(self) -> set[str]:
        return absent_packages(self.path, self.trial.files, self.trial.peek)

    def _is_own_build(self, module: str) -> bool:
        """A package may import its own exports by its name."""
        files = self.trial.files
        own = files.nearest(self.path, lambda folder: files.has(folder, "package.json"))
        manifest = tsconfig.manifest(own / "package.json", files)
        return exports_unbuilt(own, manifest, module, self.before)

    def _missing_module(self, module: str) -> str:
        if self.is_asset(module):
            return f"`{module}` is an asset. Declare its module in a .d.ts file to have it checked."
        if not self.project.is_type_checked and _ALIAS.match(module):
            return f"`{module}` looks like a bundler's alias. List it under `paths` in a jsconfig."
        name = re.match(r"(@[^/]+/)?\w[^/]*", module)
        package = name and tsconfig.installed_package(name[0], self.path.parent, self.trial.files)
        is_sibling = package and "node_modules" not in package.resolve().parts
        awaits_build = package and is_sibling and is_unbuilt(package, self.before)
        if awaits_build or self._is_own_build(module):
            return f"`{module}` is a package of this workspace that has not been built."
        if _is_denos(module, self.path, self.trial.files):
            return f"`{module}` is Deno's to find."
        absent = self._absent_packages()
        return _not_installed(name for name in absent if _provides(name, module))


def declared_packages(path: Path, files: ProjectFiles, read: Callable[[Path], str]) -> set[str]:
    """What the package.json files above `path` declare."""
    declared: set[str] = set()
    for folder in path.parents:
        manifest = folder / "package.json"
        declared.update(name for name, _ in _dependencies(read(manifest), manifest))
        if files.has(folder, ".git"):
            break
    return declared


def absent_packages(path: Path, files: ProjectFiles, read: Callable[[Path], str]) -> set[str]:
    """Those that no node_modules above `path` holds."""
    declared = declared_packages(path, files, read)
    return {name for name in declared if not tsconfig.installed_package(name, path.parent, files)}


def declared_in(text: str, path: Path) -> set[str]:
    """The packages that a package.json takes from a registry."""
    entries = _dependencies(text, path)
    return {name for name, wanted in entries if not str(wanted).startswith(_NOT_IN_A_REGISTRY)}


def _dependencies(text: str, path: Path) -> list[tuple[str, object]]:
    try:
        manifest = parse_settings(text, path) if text else {}
    except MisconfiguredError:
        return []
    return [each for section in _DEPENDENCIES for each in table_at(manifest, section).items()]


def _is_denos(module: str, path: Path, files: ProjectFiles) -> bool:
    configs = (folder / name for folder in path.parents for name in _DENO_FILES)
    names = (it for file in configs for it in table_at(tsconfig.manifest(file, files), "imports"))
    return module.startswith(("jsr:", "npm:")) or any(
        _provides(it.rstrip("/"), module) for it in names
    )


def _not_installed(packages: Iterable[str]) -> str:
    return not_installed(min(packages, default=""))


def _provides(package: str, module: str) -> bool:
    described = "@" + package[7:].replace("__", "/") if "__" in package else package[7:]
    name = described if package.startswith("@types/") else package
    return module == name or module.startswith((f"{name}/", f"@{name}/"))  # It brings its scope.
