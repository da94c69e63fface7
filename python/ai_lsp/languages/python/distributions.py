"""Which Python packages a project declares and has not installed."""

import ast
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from ai_lsp.languages.python.parsing import nodes_of, parsed_ini, parsed_toml
from ai_lsp.lsp.config_files import table_at
from ai_lsp.lsp.project import Project
from ai_lsp.system.files import saved

_INLINE = re.compile(r"^# /// script\s*$(.*?)^# ///\s*$", re.MULTILINE | re.DOTALL)
_MANIFESTS = ("setup.py", "setup.cfg", "pyproject.toml", "Pipfile", "environment.y*")
_LISTS = ("*requirements*.txt", "*requirements*.in", "requirements/*")
_INCLUDE = re.compile(r"^[ \t]*(?:-r|--requirement)[ \t=]*(\S+)", re.MULTILINE)
_TOOLS = {"python", "pip"}
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_LOCKED = re.compile(r'^name = "(.+)"', re.MULTILINE)
_CONDA_LIST = re.compile(r"^dependencies:.*((?:\n(?:[ \t#\r-].*)?$)*)", re.MULTILINE)
_AFFIX = re.compile(r"^(python|py|django|apache)|py(thon)?\d*$")
_NAMES_A_LIST = re.compile(r"(?i)req|dep|extra")
_REQUIREMENT_LINE = re.compile(r"^[ \t-]*([A-Za-z][\w.-]*)[ \t]*(?:$|[\[<>=!~;@#\r])", re.MULTILINE)

# Modules whose distribution has quite another name.
_DISTRIBUTIONS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "crypto": "pycryptodome",
    "cv2": "opencv",
    "django_filters": "django_filter",
    "fitz": "pymupdf",
    "grpc": "grpcio",
    "mpl_toolkits": "matplotlib",
    "mysqldb": "mysqlclient",
    "pil": "pillow",
    "pkg_resources": "setuptools",
    "skimage": "scikit_image",
    "sklearn": "scikit_learn",
    "win32api": "pywin32",
    "win32com": "pywin32",
}


def absent_distribution(
    module: str,
    project: Project,
    importer: Path,
    workspace: Path,
    read: Callable[[Path], str],
    unsaved: Collection[Path] = (),
) -> str | None:
    """The distribution that would provide `module`, if it is declared and not installed.

    The importer may declare it, and so may a manifest or a lock file in any folder above it.
    """
    if not module.partition(".")[0]:
        return None
    declared = declared_in(Path("script.py"), read(importer))
    if importer.name == "setup.py":
        declared.add("setuptools")
    for folder in {project.root, *(it for it in importer.parents if it.is_relative_to(workspace))}:
        locked = (name for file in _LOCKS for name in _LOCKED.findall(saved(folder / file) or ""))
        declared |= declared_by(folder, read, unsaved) | set(map(normal, locked))
    for name in sorted(declared - installed(project), key=lambda name: (len(name), name)):
        if _may_provide(name, module):
            return name.replace("_", "-")
    return None


def is_named_after(distribution: str, module: str) -> bool:
    """Stricter than `_may_provide`: `django-debug-toolbar` is not named after `django`."""
    name = normal(distribution)
    whole = {each.replace("_", "") for each in (name, _AFFIX.sub("", name))}
    return not whole.isdisjoint(_distribution_names(module))


def _may_provide(distribution: str, module: str) -> bool:
    return not _distribution_names(module).isdisjoint(_module_names(distribution))


def _distribution_names(module: str) -> set[str]:
    top = normal(module.partition(".")[0])
    return {name.replace("_", "") for name in (top, _DISTRIBUTIONS.get(top, top))}


def _module_names(distribution: str) -> Iterator[str]:
    """Its first words, joined, also without an affix: `python-telegram-bot` gives `telegram`."""
    for name in (distribution, _AFFIX.sub("", distribution)):
        yield from itertools.accumulate(name.split("_"))


def declared_by(
    root: Path, read: Callable[[Path], str | None] = saved, unsaved: Collection[Path] = ()
) -> set[str]:
    patterns = (*_MANIFESTS, *_LISTS)
    paths = {path for pattern in patterns for path in root.glob(pattern)}
    paths |= {path for path in unsaved if path.parent == root and any(map(path.match, patterns))}
    manifests = (path for path in paths if any(map(path.match, _MANIFESTS)))
    declared = {name for path in manifests for name in declared_in(path, read(path) or "")}
    lists = [path for path in paths if any(map(path.match, _LISTS))]
    for path in lists:  # It grows by what each includes, whatever that is called.
        text = read(path) or ""
        declared.update(map(normal, _REQUIREMENT_LINE.findall(text)))
        included = {Path(os.path.normpath(path.parent / it)) for it in _INCLUDE.findall(text)}
        lists += included.difference(lists)
    return declared - _TOOLS


def declared_in(path: Path, text: str) -> set[str]:
    """By a manifest, a list of requirements or a script's inline metadata."""
    names: Iterable[str]
    if path.name in ("pyproject.toml", "Pipfile"):
        own_name = table_at(parsed_toml(text), "project").get("name")  # An extra may name others.
        names = (name for name in _in_toml(parsed_toml(text)) if name != own_name)
    elif path.name == "setup.py":
        names = _REQUIREMENT_LINE.findall("\n".join(_in_setup_script(text)))
    elif path.name == "setup.cfg":
        names = _REQUIREMENT_LINE.findall("\n".join(_in_setup_settings(text)))
    elif path.match("environment.y*"):
        names = _REQUIREMENT_LINE.findall("".join(_CONDA_LIST.findall(text)))
    elif any(map(path.match, _LISTS)):
        names = _REQUIREMENT_LINE.findall(text)
    else:
        names = _in_toml(parsed_toml(re.sub(r"(?m)^# ?", "", "".join(_INLINE.findall(text)))))
    return set(map(normal, names)) - _TOOLS


def _in_toml(value: object, is_listing: bool = False) -> Iterator[str]:
    """Names under any key that lists packages: standard tables, Poetry's and Pipenv's."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if is_listing and not isinstance(inner, list):
                yield key
            elif key != "dynamic":  # It lists files.
                is_pipenvs = isinstance(inner, dict) and key.endswith("packages")
                lists = "dependenc" in key or key == "requires" or is_pipenvs
                yield from _in_toml(inner, is_listing or lists)
    elif isinstance(value, list) and is_listing:
        yield from (re.split(r"[^\w.-]", entry)[0] for entry in value if isinstance(entry, str))


def _in_setup_script(text: str) -> Iterator[str]:
    """The strings in lists that a keyword or a variable calls requirements."""
    for node in nodes_of(text):
        match node:
            case ast.keyword(str(name), value) | ast.Assign([ast.Name(name)], value):
                if _NAMES_A_LIST.search(name):
                    lists = (it for it in ast.walk(value) if isinstance(it, ast.List | ast.Tuple))
                    entries = (entry for each in lists for entry in each.elts)
                    yield from (str(it.value) for it in entries if isinstance(it, ast.Constant))


def _in_setup_settings(text: str) -> Iterator[str]:
    parser = parsed_ini(text)
    for section in parser.sections():
        yield from (it for key, it in parser.items(section) if "require" in section + key)


def installed(project: Project) -> set[str]:
    if project.interpreter is None:
        return set()
    return {
        normal(record.name.partition("-")[0])
        for prefix in project.interpreter.parents[:2]
        for packages in ("lib/python*/site-packages", "Lib/site-packages")
        for record in prefix.glob(f"{packages}/*.dist-info")
    }


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
