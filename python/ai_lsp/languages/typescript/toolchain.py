"""TypeScript and JavaScript in a task, on Node."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ai_lsp.languages.toolchain import (
    Environment,
    Home,
    Launch,
    Manifest,
    Project,
    Suite,
    Toolchain,
    text_of,
)
from ai_lsp.settings.schema import Settings
from ai_lsp.system.mirror import Mirror

_REPORTERS = Path(__file__).resolve().with_name("reporters")
_TEST_FILE = r"(.*[._-](test|spec)|test([._-].*)?)\.[cm]?[jt]sx?"
_RUNNERS = (("vitest", "run"), ("jest",), ("mocha",))
_PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


def _suites(project: Project) -> list[Suite]:
    if script := _test_script(project.root):
        is_known = re.search(r"\b(vitest|jest|mocha)(\s|$)|\s--test(\s|$)", script)
        return [project.suite("npm", "test", must_report=bool(is_known))]
    tests = [file for file in project.files if re.fullmatch(_TEST_FILE, file.name)]
    if any("node:test" in text_of(project.root / file) for file in tests):
        named = [file.as_posix() for file in tests] if project.inner else []
        return [project.suite("node", "--test", *named)]
    runner = _installed_runner(project.root)
    return [project.suite(*runner)] if tests and runner else []


def _test_script(folder: Path) -> str:
    script = _scripts(folder).get("test", "")
    return "" if "no test specified" in script else script


def _installed_runner(folder: Path) -> tuple[str, ...]:
    return next((argv for argv in _RUNNERS if (folder / "node_modules" / argv[0]).exists()), ())


def _scripts(folder: Path) -> dict[str, str]:
    try:
        scripts = json.loads(text_of(folder / "package.json"))["scripts"]
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def _reporter_variables(launch: Launch) -> dict[str, str]:
    """Loads the reporters into any Node that the command starts, even through `npm`."""
    hook = json.dumps(str(_REPORTERS / "hook.cjs"), ensure_ascii=False)
    options = [launch.variables.get("NODE_OPTIONS", ""), f"--require={hook}"]
    text = _with_scripts(" ".join(launch.argv), _scripts(launch.folder))
    if re.search(r"\b(node|tsx|make|sh|bash)\b", text):  # Before version 20, Node refuses these.
        # Node wants as many destinations as reporters, and one reporter alone needs none.
        reporters = len(re.findall(r"--test-reporter[= ]", text))
        lacking = max(0, reporters - text.count("--test-reporter-destination"))
        options.append(f"--test-reporter={(_REPORTERS / 'node-test.mjs').as_uri()}")
        options += ["--test-reporter-destination=stdout"] * (1 + lacking)
    return {"NODE_OPTIONS": " ".join(options).strip()}


def _with_scripts(command: str, scripts: dict[str, str]) -> str:
    """The command, followed by the scripts of package.json that it leads to."""
    for name in re.findall(r"\b(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)", command):
        command += f" {_with_scripts(scripts.pop(name, ''), scripts)}"
    return command


def _jest_records(report: bytes, root: Path) -> Iterator[dict[str, Any]]:
    """Reads the JSON report of Jest or Vitest."""
    for file in json.loads(report)["testResults"]:
        name = Path(os.path.relpath(file["name"], root)).as_posix()
        tests = file["assertionResults"]
        for test in tests:
            titles = (title for title in (*test["ancestorTitles"], test["title"]) if title)
            yield {"test": "::".join((name, *titles)), "outcome": test["status"]}
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            yield {"test": name, "outcome": "failed"}
    yield {"finished": True}


def _lend_node_modules(
    mirror: Mirror, root: Path, files: Sequence[str], own: Path, settings: Settings
) -> dict[Path, Environment]:
    """Links the installed packages one by one, so that a workspace's own lead into the copy."""
    manifests = (PurePosixPath(name) for name in files if name.endswith("package.json"))
    for project in {folder for manifest in manifests for folder in manifest.parents}:
        modules = mirror.original / project / "node_modules"
        store = Path(os.path.realpath(modules))
        # What is borrowed becomes readable, so a repository's link must not choose any folder.
        if not store.is_dir() or store.name != "node_modules":
            continue
        mirror.borrowed.add(store)
        is_committed = mirror.has(modules) and not modules.is_symlink()
        for entry in _entries(modules):
            target = Path(os.path.realpath(entry))
            is_installed = target.is_relative_to(store) or "node_modules" in target.parts
            if not is_installed and target.is_relative_to(mirror.original):
                target = mirror.counterpart(target)
            elif (target / "package.json").is_file() and not is_committed:  # After `npm link`.
                mirror.borrowed.add(target)
            mirror.lend(entry.relative_to(mirror.original).as_posix(), target)
    return {}


def _entries(modules: Path) -> Iterator[Path]:
    for entry in modules.iterdir():
        if entry.is_dir() and (entry.name == ".bin" or entry.name.startswith("@")):
            yield from entry.iterdir()
        elif entry.name not in _PACKAGE_CACHES:
            yield entry


TOOLCHAIN = Toolchain(
    is_project=lambda folder: bool(_test_script(folder) or _installed_runner(folder)),
    suites=_suites,
    reporter_variables=_reporter_variables,
    report_readers={".json": _jest_records},
    missing_runner=[r"\b(vitest|jest|mocha|tsc|tsx): (?:command )?not found"],
    lend=_lend_node_modules,
    caches=["node_modules", ".nyc_output", ".turbo", ".next"],
    built_code=[r"\.([cm]?[jt]s|[jt]sx|node)$"],
    litter=["*.tsbuildinfo"],
    programs=[
        *("node", "npm", "npx", "pnpm", "yarn", "tsc", "tsx"),
        *("vitest", "jest", "mocha", "eslint", "prettier"),
    ],
    launchers=["npx"],
    installs=[
        r"(npm|pnpm|yarn) (i|install|ci|add|remove|rm|uninstall|update|up|upgrade|link|publish|dlx)"
        r"( .*)?",
        r"yarn",
    ],
    variables={
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
        "COREPACK_ENABLE_NETWORK": "0",
    },
    homes=[
        Home(".nvm", "NVM_DIR", ["versions"]),
        Home(".volta", "VOLTA_HOME"),
        Home(".cache/node/corepack", "COREPACK_HOME"),
    ],
    secret_files=["/etc/npmrc", "/usr/etc/npmrc"],
    package_folders=["node_modules"],
    test_files=[_TEST_FILE],
    test_configuration=[
        r"package\.json|\.mocharc(\..*)?|(jest|vitest|vite|babel)\.(config|setup|workspace)\..*",
        r"setuptests\..*|\.babelrc(\..*)?|\.c8rc.*|\.nycrc.*|node\.config\.json",
    ],
    manifests={
        "package.json": Manifest(
            json.loads,
            r"(jest|vitest|mocha|ava|tap|c8|nyc|eslintConfig|config|workspaces|scripts)\b.*",
            addable_keys=r"scripts\.(?!pre|post|test$).*",
        )
    },
    lockfiles=dict.fromkeys(
        ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"),
        "package.json",
    ),
    generated=[r"node_modules|bower_components|\.next|.*\.min\.(js|css)"],
    debugger_calls=[r"(^|[;{)])\s*debugger\s*(;|}|$)"],
    skips=[
        r"\b(it|test|describe|suite|context|t|this|ctx)(\.\w+)*"
        r"\.(skip\w*|todo|only|fail(s|ing)|runIf)\b",
        r"(?<![\w.])(xit|xtest|xdescribe|fdescribe)\(",
        r"[{,]\s*(skip|todo|only)\s*:[^{}]*},\s*(async|\(|fun|t\b)",
    ],
    runner_uses=[r"\bimport\.meta\.vitest\b|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST"],
    assertions=[r"(await )?t\.(assert|expect)"],
    function_nodes=["method_definition", "arrow_function", "function_expression"],
    call_nodes=["member_expression"],
    reference_nodes=[
        "property_identifier",
        "new_expression",
        "non_null_expression",
        "as_expression",
    ],
)
