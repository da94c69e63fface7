"""Which Python packages a project declares and has not installed."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ai_lsp.lsp.project import Project
from ai_lsp.system.files import saved


def absent_distribution(module: str, project: Project) -> str | None:
    """The declared Python distribution that would provide `module`, if it is not installed."""
    top = _normal(module.partition(".")[0])
    if not top:
        return None
    wanted = {top, *_DISTRIBUTIONS.get(top, "").split()}
    for name in sorted(_declared_distributions(project.root) - _installed_distributions(project)):
        bare = re.sub(r"^(python_|py_?|django_?)|(_?py(thon)?\d*|_binary)$", "", name)
        if wanted & {name, bare, name.replace("_", ""), name.partition("_")[0]}:
            return name.replace("_", "-")
    return None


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


def _declared_distributions(root: Path) -> set[str]:
    names = _REQUIREMENT_STRING.findall(_text(root / "setup.py"))
    for pattern in _LISTS:
        for file in root.glob(pattern):
            names += _REQUIREMENT_LINE.findall(_text(file))
    for manifest in ("pyproject.toml", "Pipfile"):
        names += _requirements(_parsed(_text(root / manifest)), is_listing=False)
    return set(map(_normal, names))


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


def _installed_distributions(project: Project) -> set[str]:
    if project.interpreter is None:
        return set()
    return {
        _normal(record.name.partition("-")[0])
        for prefix in project.interpreter.parents[:2]
        for packages in ("lib/python*/site-packages", "Lib/site-packages")
        for record in prefix.glob(f"{packages}/*.dist-info")
    }


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


@lru_cache(maxsize=8)  # Each missing import of a file asks about the same manifest.
def _parsed(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def _text(path: Path) -> str:
    return saved(path) or ""
