"""The parts of the home folder that compilers and version managers need. None holds a key."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ai_lsp.task.copy.mirror import link

# Where a tool lives by default, the variable that moves it, and the parts that it needs.
_HOMES = (
    (".pyenv", "PYENV_ROOT", ("",)),
    (".nvm", "NVM_DIR", ("versions",)),
    (".volta", "VOLTA_HOME", ("",)),
    (".asdf", "ASDF_DATA_DIR", ("",)),
    (".tool-versions", "", ("",)),
    (".local/share/mise", "MISE_DATA_DIR", ("",)),
    (".cache/node/corepack", "COREPACK_HOME", ("",)),
    (".rustup", "RUSTUP_HOME", ("",)),
    (".cargo", "CARGO_HOME", ("bin", "registry", "git", "config.toml")),
    ("go", "GOPATH", ("pkg/mod",)),
    ("go/pkg/mod", "GOMODCACHE", ("",)),
)
_CREDENTIAL = re.compile(r"token|secret|passw|key|://[^/\s]*@", re.IGNORECASE)


def furnish(home: Path) -> None:
    """Links the toolchains into a temporary home, where each looks by default."""
    for name, place in _parts().items():
        link(home / name, place)


def folders(programs: Iterable[Path], python: Path | None) -> set[Path]:
    """What has to be readable for `programs` to run, and for the scripts that we run with them."""
    found = {*_parts().values(), Path(sys.base_prefix), Path(__file__).parent.parent}
    for program in (*programs, own_python(), *_base_of(python)):
        found.add(program)
        found.update(_installation(program.resolve()))
    return found


def own_python() -> Path:
    """Runs our scripts that need the standard library alone."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _parts() -> dict[Path, Path]:
    parts = {}
    for default, variable, names in _HOMES:
        moved = os.environ.get(variable, "").split(os.pathsep)[0]
        for name in names:
            place = Path(moved or Path.home() / default, name).absolute()
            is_private = place.is_file() and _CREDENTIAL.search(place.read_text(errors="replace"))
            if place.exists() and not is_private:
                parts[Path(default, name)] = place
    return parts


def _base_of(python: Path | None) -> Iterator[Path]:
    if python:
        yield python
        settings = python.parent.with_name("pyvenv.cfg").read_text(errors="replace")
        if home := re.search(r"^home\s*=\s*(.+?)\s*$", settings, re.MULTILINE):
            # It may be reached through a link, such as uv's for each minor version.
            base = Path(home[1]).parent
            yield from (base,) if base.is_symlink() else ()


def _installation(program: Path) -> Iterator[Path]:
    """The folder that came with a program: its libraries, and for Go its sources."""
    for folder in program.parents:
        if folder.name == "node_modules":
            yield folder
    prefix = program.parent.parent
    is_shared = prefix in (Path.home(), Path.home() / ".local")
    marks = ("lib", "libexec", "pkg/tool")
    if program.parent.name == "bin" and not is_shared and any((prefix / m).is_dir() for m in marks):
        yield prefix
