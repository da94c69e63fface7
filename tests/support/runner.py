"""Reads a step's output as GitHub's runner does."""

import re
from urllib.parse import unquote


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
