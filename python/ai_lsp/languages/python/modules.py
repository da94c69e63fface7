"""Where Python finds modules that a checker does not. None of the project's code is run."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ai_lsp.languages.python.distributions import declared_by, installed, normal
from ai_lsp.languages.python.environment import site_folders
from ai_lsp.languages.python.parsing import parsed_ini, parsed_toml
from ai_lsp.lsp.config_files import list_of, table_at
from ai_lsp.lsp.project import Project
from ai_lsp.system.files import saved
from ai_lsp.system.walk import walk

PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg")

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_NAME = re.compile(r"""\bname *= *["']?([\w.-]+)""")
_LOCAL = re.compile(r"^(?:-e +|--editable[ =]+)?(\.\.?/[^\s\[#]+)", re.MULTILINE)
_COMPILED = (".so", ".pyd", ".pyx")
_MAKES_MEMBERS = re.compile(r"\b(globals|vars|locals)\(\)|sys\.modules\[|\bexec\(")
_HEX_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")


def extra_paths(project: Project, workspace: Path) -> list[Path]:
    """pytest's `pythonpath`, and the sources of siblings that are declared and not installed."""
    root = project.root
    lists = (saved(path) or "" for path in root.glob("*requirements*.txt"))
    siblings = [Path(os.path.normpath(root / it)) for text in lists for it in _LOCAL.findall(text)]
    if absent := declared_by(root) - installed(project):
        manifests = walk(workspace, lambda path: path.name in _MANIFESTS).files
        siblings += [path.parent for path in manifests if _name_in(path) in absent]
    sources = [folder for it in siblings if it != root for folder in (it / "src", it)]
    return [root / entry for entry in _pytest_path(root)] + list(dict.fromkeys(sources))


def module_files(module: str, project: Project, *, in_project: bool = True) -> list[Path]:
    """Every file that may be this module, among the installed packages and in the project."""
    roots = site_folders(project.interpreter)[1] if project.interpreter else []
    roots += [project.root, project.root / "src"] if in_project else []
    return [file for root in roots for file in _files(module, root)]


def is_compiled(module: str, project: Project, importer: Path) -> bool:
    """Whether the module is a compiled file, and nothing describes it."""
    found = module_files(module, project) + _files(module, importer.parent)
    suffixes = {file.suffix for file in found}
    return not suffixes.isdisjoint(_COMPILED) and suffixes.isdisjoint((".py", ".pyi"))


def makes_at_run_time(module: str, name: str, project: Project) -> bool:
    """Whether the module writes to its own namespace, and has the name among its data."""
    files = module_files(module, project)
    if any(file.suffix == ".pyi" for file in files):
        return False
    texts = (saved(file) or "" for file in files if file.suffix == ".py")
    mention = re.compile(rf"(?i){re.escape(name)}(?![a-z0-9])")
    return any(
        mention.search(_HEX_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text))
        for text in texts
        if _MAKES_MEMBERS.search(text)
    )


def _name_in(manifest: Path) -> str:
    """The name of the distribution that it describes."""
    text = saved(manifest) or ""
    if manifest.suffix != ".toml":
        return normal(named[1]) if (named := _NAME.search(text)) else ""
    settings = parsed_toml(text)
    table = table_at(settings, "project") or table_at(settings, "tool", "poetry")
    return normal(str(table.get("name", "")))


def _files(module: str, root: Path) -> list[Path]:
    if not (name := glob.escape(module.strip(".").replace(".", "/"))):
        return []
    return [*root.glob(f"{name}.*"), *root.glob(f"{name}/__init__.*")]


def _pytest_path(root: Path) -> Iterator[str]:
    for name in ("pyproject.toml", *PYTEST_FILES):
        text = saved(root / name) or ""
        if name.endswith(".toml"):
            table = table_at(parsed_toml(text).get("tool", parsed_toml(text)), "pytest")
            entries = list_of(table_at(table.get("ini_options", table)).get("pythonpath"))
        else:
            parser, sections = parsed_ini(text), ("pytest", "tool:pytest")
            entries = [parser.get(each, "pythonpath", fallback="") for each in sections]
        yield from (folder for entry in entries for folder in str(entry).split())
