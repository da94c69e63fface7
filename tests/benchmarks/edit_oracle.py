"""A checker's full command-line run, on a copy of a package with an edit written into it."""

import contextlib
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from ty import find_ty_bin

from ai_lsp.languages.typescript.servers import TYPESCRIPT
from ai_lsp.lsp.install import install
from ai_lsp.system.platforms import EXE

_ERROR = re.compile(
    r"^(?P<file>[^\s(:]+)(?::\d+:\d+|\(\d+,\d+\)): "
    r"error[ \[](?:TS)?(?P<code>[\w-]+)\]?:? (?P<message>.*)",
    re.MULTILINE,
)


@contextlib.contextmanager
def copy_of(package):
    """The root of a copy that shares only the installed packages."""
    root = package.fetch()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve() / root.name
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".venv", "node_modules"))
        for name in (".venv", "node_modules"):
            if (root / name).exists():
                (copy / name).symlink_to(root / name)
        yield copy


class Oracle:
    def __init__(self, package, root):
        self._package, self._root = package, root
        self.baseline = self.run()

    @classmethod
    async def of(cls, package, root):
        if (root / "tsconfig.json").exists():
            await install(TYPESCRIPT, lambda *_: None)
        return cls(package, root)

    def run(self):
        """How often each (file, code, message) is reported."""
        if (self._root / "tsconfig.json").exists():
            tsc = next(TYPESCRIPT.modules.glob(f"@typescript/*/lib/tsc{EXE}"))
            command = [tsc, "--pretty", "false"]
        else:
            options = ["--python=.venv", "--python-platform=all", "--output-format=concise"]
            command = [find_ty_bin(), "check", *options, self._package.sources]
        result = subprocess.run(command, cwd=self._root, capture_output=True, text=True)
        errors = Counter(found.groups() for found in _ERROR.finditer(result.stdout))
        if result.returncode and not errors and "warning" not in result.stdout:
            raise SystemExit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
        return errors

    def broken_by(self, changes):
        """The files with more errors of some code than before. Messages change with names."""
        added = by_code(self.run_with(changes)) - by_code(self.baseline)
        return {self._package.root / file for file, _ in added}

    def run_with(self, changes):
        paths = [self._root / change.path.relative_to(self._package.root) for change in changes]
        try:
            for path, change in zip(paths, changes, strict=True):
                path.write_bytes(change.after.encode())
            return self.run()
        finally:
            for path, change in zip(paths, changes, strict=True):
                shutil.copyfile(change.path, path)


def by_code(errors):
    return Counter((file, code) for file, code, _ in errors.elements())
