"""Which Python packages a project declares and has not installed."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from ai_lsp.lsp.project import Project
from ai_lsp.system.files import saved

_INLINE = re.compile(r"^# /// script\s*$(.*?)^# ///\s*$", re.MULTILINE | re.DOTALL)
_MANIFESTS = ("setup.py", "pyproject.toml", "Pipfile")
_LISTS = (
    "*requirements*.txt",
    "*requirements*.in",
    "requirements/*",
    "setup.cfg",
    "environment.y*",
)
_REQUIREMENT_LINE = re.compile(r"^[ \t-]*([A-Za-z][\w.-]*)[ \t]*(?:$|[\[<>=!~;@#\r])", re.MULTILINE)
_REQUIREMENT_STRING = re.compile(r"""["']([A-Za-z][\w.-]*) *["'\[<>=!~;@]""")

# Modules whose distribution has quite another name.
_DISTRIBUTIONS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "corsheaders": "django_cors_headers",
    "crypto": "pycryptodome",
    "cv2": "opencv",
    "django_filters": "django_filter",
    "fitz": "pymupdf",
    "mpl_toolkits": "matplotlib",
    "mysqldb": "mysqlclient",
    "pil": "pillow",
    "pkg_resources": "setuptools",
    "rest_framework": "djangorestframework",
    "skimage": "scikit_image",
    "sklearn": "scikit_learn",
}


def absent_distribution(
    module: str, project: Project, script: str = "", read: Callable[[Path], str | None] = saved
) -> str | None:
    """The declared distribution that would provide `module`, if it is not installed.

    A `script` may declare its own.
    """
    top = normal(module.partition(".")[0])
    if not top:
        return None
    wanted = {top, *_DISTRIBUTIONS.get(top, "").split()}
    declared = declared_by(project.root, read) | declared_in(Path("script.py"), script)
    for name in sorted(declared - installed(project)):
        bare = re.sub(r"^(python_|py_?|django_?)|(_?py(thon)?\d*|_binary)$", "", name)
        if wanted & {name, bare, name.replace("_", ""), name.partition("_")[0]}:
            return name.replace("_", "-")
    return None


def declared_by(root: Path, read: Callable[[Path], str | None] = saved) -> set[str]:
    paths = (path for pattern in (*_MANIFESTS, *_LISTS) for path in root.glob(pattern))
    return {name for path in paths for name in declared_in(path, read(path) or "")}


def declared_in(path: Path, text: str) -> set[str]:
    """By a manifest, a list of requirements or a script's inline metadata."""
    if path.name == "setup.py":
        names = _REQUIREMENT_STRING.findall(text)
    elif path.name in _MANIFESTS:
        names = list(_requirements(parsed(text), is_listing=False))
    elif any(map(path.match, _LISTS)):
        names = _REQUIREMENT_LINE.findall(text)
    else:
        block = re.sub(r"(?m)^# ?", "", "".join(_INLINE.findall(text)))
        names = list(_requirements(parsed(block), is_listing=False))
    return set(map(normal, names)) - {"python"}


def _requirements(value: object, is_listing: bool) -> Iterator[str]:
    """Names under any key that lists packages: standard tables, Poetry's and Pipenv's."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if is_listing and not isinstance(inner, list):
                yield key
            else:
                lists = "dependenc" in key or (isinstance(inner, dict) and key.endswith("packages"))
                yield from _requirements(inner, is_listing or lists)
    elif isinstance(value, list) and is_listing:
        yield from (re.split(r"[^\w.-]", entry)[0] for entry in value if isinstance(entry, str))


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


@lru_cache(maxsize=8)  # Each missing import of a file asks about the same manifest.
def parsed(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}
