"""Rust in a task."""

import json
import re
import tomllib
from pathlib import Path

from ai_lsp.languages.toolchain import (
    Home,
    Manifest,
    Project,
    Suite,
    Toolchain,
    script_command,
    text_of,
)


def _suites(project: Project) -> list[Suite]:
    if Path("Cargo.toml") not in project.files:
        return []
    members = ["--workspace"] if "[workspace" in text_of(project.root / "Cargo.toml") else []
    sources = {file: text_of(project.root / file) for file in project.files if file.suffix == ".rs"}
    suites = []
    if any(re.search(r"#\[(\w+::)?\w*test\b", source) for source in sources.values()):
        suites.append(project.suite("cargo", "test", *members, "--tests"))
    has_examples = any(re.search(r"//[/!] *```", source) for source in sources.values())
    if has_examples and any(file.name == "lib.rs" for file in sources):
        suites.append(project.suite("cargo", "test", *members, "--doc", must_report=False))
    return suites


def _with_reporter(program: str, arguments: list[str]) -> list[str]:
    if program != "cargo" or arguments[:1] != ["test"] or "--doc" in arguments:
        return arguments
    reporter = script_command(Path(__file__).resolve().with_name("reporter.py"))
    setting = f"target.'cfg(all())'.runner={json.dumps(reporter, ensure_ascii=False)}"
    go_on = [] if "--no-fail-fast" in arguments else ["--no-fail-fast"]
    return ["--config", setting, "test", *go_on, *arguments[1:]]


TOOLCHAIN = Toolchain(
    is_project=lambda folder: (folder / "Cargo.toml").is_file(),
    suites=_suites,
    with_reporter=_with_reporter,
    built_code=[r"\.rs$"],
    programs=["cargo"],
    installs=[r"cargo (install|publish|login)( .*)?"],
    variables={"CARGO_NET_OFFLINE": "true"},
    inherited_variables=["RUSTUP_TOOLCHAIN"],
    cache_variables={"CARGO_TARGET_DIR": "cargo"},  # Not portable: it goes by times and paths.
    homes=[
        Home(".rustup", "RUSTUP_HOME"),
        Home(".cargo", "CARGO_HOME", ["bin", "registry", "git", "config.toml"]),
    ],
    test_files=[r"(.*_)?tests?\.rs"],
    test_configuration=[r"cargo\.toml"],
    runner_folders=[".cargo"],
    manifests={
        "Cargo.toml": Manifest(
            tomllib.loads,
            r"(test|lints|workspace\.(exclude|default-members)|profile\.test)\b.*"
            r"|(lib|package)\.(test|doctest|harness|autotests)",
        )
    },
    lockfiles={"cargo.lock": "Cargo.toml"},
    debugger_calls=[r"\bdbg!"],
    skips=[r"#\[ignore\b"],
    inline_tests=[r"^#\[cfg\(test\)\]\s*(pub )?mod \w+\s*\{.*?^\}"],
    function_nodes=["function_item"],
)
