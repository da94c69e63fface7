"""Where the user's own gopls and rust-analyzer are looked for, and what is left without them."""

import os
import sys

import pytest

from ai_lsp.gate.gate import Gate
from ai_lsp.languages.go.server import GOPLS
from ai_lsp.languages.rust.tools import RUST_ANALYZER
from ai_lsp.lsp import discovery
from ai_lsp.lsp.install import NotInstalledError
from ai_lsp.system.programs import Programs
from tests.support.gate import held_at, judge
from tests.support.ghost import verdict_on
from tests.support.projects import open_checkers, write_files

SUFFIX = ".exe" if sys.platform == "win32" else ""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A machine that has only what a test puts in its home folder."""
    home = tmp_path / "home [1]"
    for name in ("GOBIN", "GOPATH", "CARGO_HOME", "RUSTUP_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("USERPROFILE" if SUFFIX else "HOME", str(home))
    monkeypatch.setenv("PATH", str(home / ".cargo/bin"))
    monkeypatch.setattr(discovery, "_COMMON_FOLDERS", ())
    return home


def program(path):
    path = path.with_name(path.name + SUFFIX)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


@pytest.mark.parametrize(
    ("tool", "folder"),
    [
        (GOPLS, "go/bin"),
        (RUST_ANALYZER, ".rustup/toolchains/1.90-x86_64/bin"),
        (RUST_ANALYZER, ".vscode-server/extensions/rust-lang.rust-analyzer-0.3.9-linux-x64/server"),
        (RUST_ANALYZER, ".cursor/extensions/rust-lang.rust-analyzer-0.3.9/server"),
    ],
)
def test_it_is_found_off_the_path_and_never_in_an_untrusted_workspace(home, tool, folder):
    # rustup makes this link whether or not the component is installed.
    os.link(program(home / ".cargo/bin/rustup"), home / f".cargo/bin/rust-analyzer{SUFFIX}")
    wanted = program(home / folder / tool.name)
    assert tool.find(Programs()) == wanted
    with pytest.raises(NotInstalledError):
        tool.find(Programs(untrusted=home))


@pytest.mark.skipif(bool(SUFFIX), reason="The programs are shell scripts.")
@pytest.mark.parametrize(
    ("tool", "folder", "old", "new"),
    [
        (GOPLS, "go/bin", "golang.org/x/tools/gopls v0.16.2", "golang.org/x/tools/gopls v0.17.0"),
        (
            RUST_ANALYZER,
            ".rustup/toolchains/a/bin",
            "ra 1.75.0 (82e1608)",
            "ra 0.3.2593-standalone",
        ),
    ],
)
def test_one_that_is_too_old_is_passed_over(home, tool, folder, old, new):
    program(home / ".cargo/bin" / tool.name).write_text(f"#!/bin/sh\necho '{old}'")
    (wanted := program(home / folder / tool.name)).write_text(f"#!/bin/sh\necho '{new}'")
    assert tool.find(Programs()) == wanted


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        (
            "a.go",
            "package a\n\nfunc f() { g(1) }\n",
            "`go install golang.org/x/tools/gopls@latest`",
        ),
        ("a.rs", "\n\nfn f() { g(1) }\n", "`rustup component add rust-analyzer rust-src`"),
    ],
)
async def test_without_a_server_the_syntax_is_checked(tmp_path, home, name, text, remedy):
    program(home / ".cargo/bin/cargo")
    root = write_files(tmp_path / "shop", {name: text})
    async with open_checkers(root) as checkers:
        gate = Gate(checkers)
        assert held_at(await judge(gate, root, {name: ("1)", "1))")}), root) == [f"{name}:3"]
        report = await judge(gate, root, {name: ("1", "2")})
        assert report.verdict.status == "UNCHECKED" and remedy in report.verdict.reason
        assert list(report.files.values()) == ["syntax"]
        assert remedy in (await verdict_on(checkers, name, text.replace("1", "$0"), "2")).reason
