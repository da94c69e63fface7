"""Vue and Svelte projects, with the real packages."""

import json

from tests.support.packages import install
from tests.support.projects import write_files

OPTIONS = {"strict": True, "target": "es2022", "module": "esnext", "moduleResolution": "bundler"}
SVELTEKIT = ("@sveltejs/kit@2.52.2", "@sveltejs/vite-plugin-svelte@5.1.1", "vite@6.4.1")


def component_project(root, files, *packages):
    """With a tsconfig, unless the files have a jsconfig."""
    config = {
        "compilerOptions": {**OPTIONS, "skipLibCheck": True, "allowJs": True},
        "include": ["src"],
    }
    settings = {} if "jsconfig.json" in files else {"tsconfig.json": json.dumps(config)}
    write_files(root, {"package.json": '{"type": "module"}', **settings, **files})
    install(root, [*packages, "typescript@5.9"])
    return root
