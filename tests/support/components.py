"""Vue and Svelte projects, with the real packages."""

import json
import shutil
import subprocess

from filelock import FileLock

from ai_lsp.system.platforms import link
from tests.support.caches import CACHE
from tests.support.projects import write_files

PACKAGES = {"vue": "3.5.48", "svelte": "5.63.0", "@sveltejs/kit": "2.52.2", "typescript": "5.9.3"}
OPTIONS = {"strict": True, "target": "es2022", "module": "esnext", "moduleResolution": "bundler"}


def component_project(root, files, *, is_typed=True):
    manifest = {"name": "shop", "type": "module", "dependencies": PACKAGES}
    config = {"compilerOptions": {**OPTIONS, "skipLibCheck": True}, "include": ["src"]}
    settings = {"package.json": manifest, **({"tsconfig.json": config} if is_typed else {})}
    write_files(root, {name: json.dumps(value) for name, value in settings.items()} | files)
    link(root / "node_modules", _installed())
    return root


def _installed():
    folder = CACHE / "-".join(("components", *PACKAGES.values()))
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "package-lock.json").exists():
            write_files(folder, {"package.json": json.dumps({"dependencies": PACKAGES})})
            options = ("--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund")
            subprocess.run([shutil.which("npm"), "install", *options], cwd=folder, check=True)
    return folder / "node_modules"
