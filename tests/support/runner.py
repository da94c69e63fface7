"""A stand-in for GitHub's runner: it runs our Action's steps, and reads their output."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import yaml

CHECKOUT = Path(__file__).parents[2]


def commands(output):
    """Each command in the output, as its name, its properties and its message."""
    found = []
    for line in re.split(r"\r\n|\r|\n", output):
        if command := re.fullmatch(r"\s*::(\S+?)(?: (.*?))?::(.*)", line):
            pairs = (pair.split("=", 1) for pair in (command[2] or "").split(",") if pair)
            found.append((command[1], {key: unquote(it) for key, it in pairs}, unquote(command[3])))
        elif older := re.search(r"##\[(.*?)\](.*)", line):
            found.append((older[1], {}, older[2]))
    return found


def annotated(output):
    return [f"{fields['file']}:{fields['line']}" for _, fields, _ in commands(output)]


def run_action(workspace, temporary, event, inputs=(), variables=(), only=None):
    """Runs the Action's steps for a pull request, and returns the result of the last one.

    This Python stands for the one that `setup-python` gives. `only` names a single step to run.
    """
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))
    contexts = {
        "inputs": {name: each["default"] for name, each in action["inputs"].items()} | dict(inputs),
        "github": {"event": event},
        "steps": {"python": {"outputs": {"python-path": sys._base_executable}}},
    }
    machine = {
        **os.environ,
        "PYTHONPATH": "",
        "CI": "true",
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(temporary),
        "GITHUB_ACTION_PATH": str(CHECKOUT),
        "GITHUB_BASE_REF": "main",
        "GITHUB_REF": "refs/pull/1/merge",
        "GITHUB_STEP_SUMMARY": str(temporary / "summary.md"),
        **dict(variables),
    }
    for step in action["runs"]["steps"]:
        if "run" in step and only in (None, step["name"]):
            result = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=workspace / _value(step.get("working-directory", "${{ }}"), contexts),
                env=machine | {name: _value(text, contexts) for name, text in step["env"].items()},
                capture_output=True,
                encoding="utf-8",
            )
            if result.returncode:
                break
    return result


def _value(expression, contexts):
    """Evaluates the few forms that the Action uses: names, `||`, and `join` with a comma."""
    for name in re.sub(r"\$\{\{|\}\}|join\(|, ','\)| ", "", expression).split("||"):
        values = [contexts]
        for key in name.split("."):
            values = values[0] if key == "*" and values else [v[key] for v in values if key in v]
        if text := ",".join(values):
            return text
    return ""
