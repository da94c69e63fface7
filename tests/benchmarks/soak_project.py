"""The soak's repository: two branches, each of which has one method that the other lacks.

Only the two `stock` modules differ between them, and those are never open in the editor. So a
suggestion is right only if the checker has heard of the last switch.
"""

import os
import re
import subprocess

from tests.support.projects import python_project, typescript_project

BRANCHES = ("north", "south")
INVENTED = "west"
_MEMBER = re.compile(r"stock\.(\w+)")

_STOCK = {
    "stock.py": "class Stock:\n    def {}_count(self) -> int:\n        return 1\n",
    "stock.ts": "export class Stock {{\n  {}_count(): number {{\n    return 1;\n  }}\n}}\n",
}
# `$0` is where the typist works.
TEMPLATES = {
    ".py": "from stock import Stock\n\n\ndef report(stock: Stock) -> int:\n"
    "    total = 0\n    $0\n    return total\n",
    ".ts": 'import { Stock } from "./stock";\n\nexport function report(stock: Stock): number {\n'
    "  let total = 0;\n  $0\n  return total;\n}\n",
}


def statement(branch):
    return f"total += stock.{branch}_count()"


def is_right(line, start, end, branches):
    """Whether each member that `line[start:end]` helped to spell exists on one of the branches."""
    spelt = (it[1] for it in _MEMBER.finditer(line) if it.start(1) < end and start < it.end(1))
    return set(spelt) <= {f"{branch}_count" for branch in branches}


class Repository:
    def __init__(self, root, files):
        self.root = root
        self.names = [f"report_{number}{('.py', '.ts')[number % 2]}" for number in range(files)]
        sources = {name: TEMPLATES[name[-3:]].replace("$0", "") for name in self.names}
        typescript_project(python_project(root, sources))
        self._git("init")
        for self.branch in BRANCHES:
            self._git("switch", "--create", self.branch)
            for name, text in _STOCK.items():
                (root / name).write_text(text.format(self.branch), "utf-8")
            self._git("add", "--all")
            self._git("commit", "--message", self.branch)

    def switch(self):
        self.branch = BRANCHES[1 - BRANCHES.index(self.branch)]
        self._git("switch", self.branch)

    def rename(self, old, new):
        (self.root / new).parent.mkdir(exist_ok=True)
        self._git("mv", old, new)
        self.names[self.names.index(old)] = new

    def _git(self, *arguments):
        identity = ("-c", "user.name=Soak", "-c", "user.email=soak@example.invalid")
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, *arguments]
        subprocess.run(command, cwd=self.root, env=environment, check=True, capture_output=True)
