"""Real packages from the registries, each laid out as a project with its own environment.

A package's sources become the project's own code, and its dependencies are installed beside
them. Optional dependencies are declared and left out, as they are in most checkouts.
"""

import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from tests.support.caches import CACHE


class Kind(StrEnum):
    TYPED_PYTHON = "Typed Python"
    TYPESCRIPT = "TypeScript"
    DJANGO = "Django"
    PANDAS = "pandas"
    REACT = "Plain-JavaScript React"


@dataclass(frozen=True)
class Package:
    """`sources` is the folder of its code, which may import from its `generated` files.

    `beside` pins what is installed with it. `left_out` are patterns for what is not its own code.
    """

    name: str
    version: str
    kind: Kind
    sources: str
    beside: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def root(self):
        return CACHE / "corpus" / f"{self.name.split('/')[-1]}-{self.version}"

    def fetch(self):
        """The project's root, built on first use."""
        self.root.parent.mkdir(parents=True, exist_ok=True)
        done = self.root / ".fetched"
        with FileLock(f"{self.root}.lock"):
            if not done.exists():
                print(f"Fetching {self.name} {self.version}", file=sys.stderr)
                shutil.rmtree(self.root, ignore_errors=True)
                self.root.mkdir()
                from_npm = self.kind in (Kind.TYPESCRIPT, Kind.REACT)
                (_build_node_project if from_npm else _build_python_project)(self)
                (self.root / ".gitignore").write_text(".venv/\nnode_modules/\n")
                done.touch()
        return self.root

    def files(self):
        """The hand-written source files, in a fixed order."""
        folder = self.fetch() / self.sources
        return [
            path
            for path in sorted(folder.rglob("*"))
            if path.suffix in _SUFFIXES[self.kind]
            and not _NOT_PRODUCT_CODE.search(path.relative_to(folder).as_posix())
        ]


_REACT = ("react@16.14.0", "react-dom@16.14.0")

PACKAGES = (
    Package("click", "8.5.1", Kind.TYPED_PYTHON, "click"),
    Package("flask", "3.1.3", Kind.TYPED_PYTHON, "flask", ("click==8.5.1",)),
    Package("httpx", "0.29.0", Kind.TYPED_PYTHON, "httpx"),
    Package("rich", "15.0.0", Kind.TYPED_PYTHON, "rich"),
    Package("rxjs", "7.8.2", Kind.TYPESCRIPT, "src"),
    Package("immer", "11.2.26", Kind.TYPESCRIPT, "src"),
    Package("@tanstack/query-core", "5.108.9", Kind.TYPESCRIPT, "src"),
    Package(
        "react-calendar", "6.0.1", Kind.TYPESCRIPT, "src", ("react@19.3.1", "@types/react@19.2.2")
    ),
    Package("django-oscar", "4.2.1", Kind.DJANGO, "oscar", ("django==5.2.7",)),
    Package("seaborn", "0.13.2", Kind.PANDAS, "seaborn", ("pandas==2.3.3",)),
    Package("react-dates", "21.8.0", Kind.REACT, "src", (*_REACT, "moment@2.30.1")),
    Package(
        "@edx/paragon",
        "20.46.3",
        Kind.REACT,
        "src",
        (*_REACT, "react-intl@5.25.1"),
        ("icons/package.json", "icons/index.js", "icons/es5"),
    ),
)


def packages_of(kind):
    return [package for package in PACKAGES if package.kind is kind]


_SUFFIXES = dict.fromkeys(Kind, (".py",)) | {
    Kind.TYPESCRIPT: (".ts", ".tsx"),
    Kind.REACT: (".js", ".jsx"),
}
_NOT_PRODUCT_CODE = re.compile(r"(^|/)(migrations|tests?|__\w+__)/|\.(test|spec|d)\.|setupTest")

# Packages rarely ship the tsconfig that they are built with.
_TSCONFIG = {
    "compilerOptions": {
        "strict": True,
        "target": "es2022",
        "lib": ["es2022", "dom"],
        "module": "esnext",
        "moduleResolution": "bundler",
        "jsx": "react-jsx",
        "types": ["node"],
        "noEmit": True,
        "skipLibCheck": True,
    },
    "include": ["src"],
    "exclude": ["**/*.spec.*", "**/*.test.*", "**/__tests__"],
}


def _build_python_project(package):
    root, uv = package.root, find_uv_bin()
    _run(root, uv, "venv", "--python", sys.executable, ".venv")
    pinned = f"{package.name}=={package.version}"
    _run(root, uv, "pip", "install", "--link-mode=copy", "--python=.venv", pinned, *package.beside)
    installed = next((root / ".venv").rglob("site-packages"))
    (distribution,) = importlib.metadata.distributions(name=package.name, path=[str(installed)])
    required = distribution.requires or []
    optional = sorted({entry.partition(";")[0].strip() for entry in required if "extra" in entry})
    (root / "pyproject.toml").write_text(
        f'[project]\nname = "{package.name}"\nversion = "{package.version}"\n'
        f"dependencies = {json.dumps([entry for entry in required if 'extra' not in entry])}\n"
        f"optional-dependencies.all = {json.dumps(optional)}\n"
    )
    ignore = shutil.ignore_patterns(*package.left_out)
    shutil.copytree(installed / package.sources, root / package.sources, ignore=ignore)
    _run(root, uv, "pip", "uninstall", "--python=.venv", package.name)


def _build_node_project(package):
    root, npm = package.root, shutil.which("npm")
    _run(root, npm, "pack", f"{package.name}@{package.version}")
    (archive,) = root.glob("*.tgz")
    with tarfile.open(archive) as contents:
        contents.extractall(root, filter="data")
    archive.unlink()
    published = json.loads((root / "package/package.json").read_text(encoding="utf-8"))
    for kept in (package.sources, *package.generated):
        (root / kept).parent.mkdir(exist_ok=True)
        (root / "package" / kept).rename(root / kept)
    shutil.rmtree(root / "package")

    manifest = {key: published[key] for key in ("name", "type", "dependencies") if key in published}
    (root / "package.json").write_text(json.dumps(manifest, indent=2))
    beside = package.beside
    if package.kind is Kind.TYPESCRIPT:
        (root / "tsconfig.json").write_text(json.dumps(_TSCONFIG, indent=2))
        beside += ("@types/node@22.18.0",)
    _run(root, npm, "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", *beside)

    manifest = json.loads((root / "package.json").read_text())
    for key in ("peerDependencies", "devDependencies"):
        manifest[key] = published.get(key, {})
    (root / "package.json").write_text(json.dumps(manifest, indent=2))


def _run(folder: Path, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{' '.join(command)} failed in {folder}:\n{result.stderr}")


if __name__ == "__main__":
    for package in PACKAGES:
        print(f"{package.name} {package.version}: {len(package.files())} files in {package.root}")
