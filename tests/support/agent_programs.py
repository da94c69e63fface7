"""The real command-line programs of coding agents, and how each is pointed at a scripted service.

They are started only by `agent_isolation`. No key here is a real one.
"""

import json
import platform
import shutil
import subprocess
from pathlib import Path

import httpx2
from filelock import FileLock

from tests.support.caches import CACHE
from tests.support.hooks import wait_until
from tests.support.projects import write_files

WORKSPACE = "the shop"
GOAL = "Do the work."
NO_KEY = "not-a-key"
_PORT = 4096  # In a network namespace of its own, every port is free.
_ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())


class Program:
    """Subclasses spell tool calls for the script. `start` gives arguments and variables."""

    name = package = version = executable = ""

    @property
    def folder(self):
        return CACHE / "agents" / f"{self.name}-{self.version}"

    @property
    def path(self):
        return str(self.folder / "node_modules" / self.executable)

    def drive(self, process, is_script_over):
        process.wait()

    def install(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if not (self.folder / "installed").exists():
                options = ["--prefix", self.folder, "--ignore-scripts", "--no-audit", "--no-fund"]
                wanted = f"{self.package}@{self.version}"
                subprocess.run([shutil.which("npm"), "install", *options, wanted], check=True)
                (self.folder / "installed").touch()


class Claude(Program):
    name, package, version = "claude", "@anthropic-ai/claude-code", "2.1.328"
    executable = f"@anthropic-ai/claude-code-linux-{_ARCHITECTURE}/claude"

    def read(self, path):
        return ["Read", {"file_path": path}]

    def replace(self, path, old, new):
        return ["Edit", {"file_path": path, "old_string": old, "new_string": new}]

    def create(self, path, text):
        return ["Write", {"file_path": path, "content": text}]

    def shell(self, command):
        return ["Bash", {"command": command}]

    def start(self, service, home, *, may_edit):
        everything = ["--output-format", "stream-json", "--verbose"]
        permissions = ["--allowedTools", "Bash,Edit,NotebookEdit,Write"] if may_edit else []
        return ["-p", GOAL, "--permission-mode", "default", *permissions, *everything], {
            "ANTHROPIC_BASE_URL": service,
            "ANTHROPIC_API_KEY": NO_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }


class Codex(Program):
    name, package, version = "codex", "@openai/codex", "0.169.0"
    executable = ".bin/codex"

    def read(self, path):
        return self.shell(f"cat '{path}'")

    def replace(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}\n")

    def create(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self._patch(f"*** Add File: {path}\n{lines}")

    def shell(self, command):
        return ["exec_command", {"cmd": command, "login": False}]

    def start(self, service, home, *, may_edit):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{service}/v1"
            wire_api = "responses"
            [projects.{json.dumps(str(home.parent / WORKSPACE))}]
            trust_level = "trusted"
        """
        write_files(home, {".codex/config.toml": settings})
        sandbox = ["--sandbox", "danger-full-access" if may_edit else "read-only"]
        trust = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        return ["exec", *trust, *sandbox, GOAL], {}

    def _patch(self, body):
        return ["apply_patch", f"*** Begin Patch\n{body}*** End Patch\n"]


class Gemini(Program):
    name, package, version = "gemini", "@google/gemini-cli", "0.61.0"
    executable = ".bin/gemini"

    def read(self, path):
        return ["read_file", {"file_path": path}]

    def replace(self, path, old, new):
        edit = {"file_path": path, "old_string": old, "new_string": new}
        return ["replace", {**edit, "instruction": "Change it."}]

    def create(self, path, text):
        return ["write_file", {"file_path": path, "content": text}]

    def shell(self, command):
        return ["run_shell_command", {"command": command}]

    def start(self, service, home, *, may_edit):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "tools": {"useRipgrep": False},
        }
        write_files(home, {".gemini/settings.json": json.dumps(settings)})
        permissions = ["--yolo"] if may_edit else []
        return ["--model", "gemini-2.5-pro", *permissions, "-p", GOAL], {
            "GOOGLE_GEMINI_BASE_URL": service,
            "GEMINI_API_KEY": NO_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }


class Copilot(Program):
    name, package, version = "copilot", "@github/copilot", "1.0.102"
    executable = ".bin/copilot"

    def read(self, path):
        return ["view", {"path": path}]

    def replace(self, path, old, new):
        return ["edit", {"path": path, "old_str": old, "new_str": new}]

    def create(self, path, text):
        return ["create", {"path": path, "file_text": text}]

    def shell(self, command):
        return ["bash", {"command": command, "description": "Run it."}]

    def start(self, service, home, *, may_edit):
        return ["-p", GOAL, *(["--allow-all-tools"] if may_edit else [])], {
            "COPILOT_PROVIDER_BASE_URL": f"{service}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
        }


class OpenCode(Program):
    name, package, version = "opencode", "opencode-ai", "1.18.33"
    executable = f"opencode-linux-{_ARCHITECTURE}/bin/opencode"

    def read(self, path):
        return ["read", {"filePath": path}]

    def replace(self, path, old, new):
        return ["edit", {"filePath": path, "oldString": old, "newString": new}]

    def create(self, path, text):
        return ["write", {"filePath": path, "content": text}]

    def shell(self, command):
        return ["bash", {"command": command, "description": "Run it."}]

    def start(self, service, home, *, may_edit):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{service}/v1", "apiKey": NO_KEY},
            "models": {"scripted": {}},
        }
        settings = {
            "provider": {"scripted": provider},
            "model": "scripted/scripted",
            "permission": {"edit": "allow" if may_edit else "ask"},
            "lsp": False,
            "formatter": False,
        }
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return ["run", GOAL], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "npm_config_offline": "true",
            **{f"OPENCODE_DISABLE_{name}": "true" for name in switches},
        }


class OpenCodeServer(OpenCode):
    """As behind its terminal interface, where it stays after a stop."""

    def start(self, service, home, *, may_edit):
        _, variables = super().start(service, home, may_edit=may_edit)
        return ["serve", "--hostname", "127.0.0.1", "--port", str(_PORT)], variables

    def drive(self, process, is_script_over):
        wait_until(lambda: "listening" in (Path.home() / "output").read_text())
        with httpx2.Client(base_url=f"http://127.0.0.1:{_PORT}", timeout=None) as server:
            session = server.post("/session", json={}).json()["id"]
            prompt = {"parts": [{"type": "text", "text": GOAL}]}
            server.post(f"/session/{session}/message", json=prompt).raise_for_status()
        wait_until(is_script_over)


PROGRAMS = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "opencode": OpenCodeServer(),
    "opencode run": OpenCode(),
}
