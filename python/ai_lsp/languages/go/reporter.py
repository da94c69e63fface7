"""A script that runs one test program for `go test`, and reports.

The tests share the harness's output, so only a file shows that it came to its end.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ai_lsp.languages.reporters.ai_lsp_report import Report
else:
    sys.path.append(str(Path(__file__).parents[1] / "reporters"))
    from ai_lsp_report import Report

_RESULT = re.compile(rb"\x16\s*--- (PASS|FAIL|SKIP): (\S+)")
_NOISE = re.compile(rb"\x16(=== |\s*--- PASS|PASS)")
_OUTCOMES = {"PASS": "passed", "SKIP": "skipped"}


def main(command: list[str]) -> int:
    report = Report()
    package, profile = report.relative(Path.cwd()), report.path.with_suffix(".profile")
    # Go writes a profile only after the last test.
    flags = ["-test.v=test2json", f"-test.memprofile={profile}"]
    results: dict[str, str] = {}
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            if found := _RESULT.search(line):
                name = found[2].decode(errors="replace").replace("/", "::")
                outcome = _OUTCOMES.get(found[1].decode(), "failed")
                if results.get(name, "passed") == "passed":
                    results[name] = outcome
            if not _NOISE.match(line):
                sys.stdout.buffer.write(line)
    has_ended = profile.exists()
    for name, outcome in results.items():
        if has_ended or outcome != "passed":
            report.add(f"{package}::{name}", outcome)
    if has_ended:
        report.finish()
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
