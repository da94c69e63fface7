"""A script that runs one test program for `cargo test`, and reports.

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

_OUTCOMES = {"ok": "passed", "ignored": "skipped"}


def main(command: list[str]) -> int:
    program = Path(command[0])
    if program.parent.name != "deps":  # An example from the documentation.
        return subprocess.call(command)
    report = Report()
    target = report.relative(Path.cwd() / program.stem.rpartition("-")[0])
    log = report.path.with_suffix(".log")
    subprocess.run([*command, "--list", "--logfile", log], capture_output=True, check=False)
    if not log.exists():  # It has a harness of its own.
        status = subprocess.call(command)
        report.add(target, "failed" if status else "passed")
        report.finish()
        return status
    expected = len(log.read_bytes().splitlines())
    log.unlink()
    status = subprocess.call([*command, "--logfile", log])
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    # A failure's message comes between the outcome and the name, and may have several lines.
    results = re.findall(
        r"^(ok|ignored|failed)(?:(?::.*?)??) (\S+)$(?=\n(?:ok|ig|fa)|\n?\Z)", text, re.M | re.S
    )
    for outcome, name in results:
        report.add(f"{target}::{name}", _OUTCOMES.get(outcome, "failed"))
    if len(results) == expected:
        report.finish()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
