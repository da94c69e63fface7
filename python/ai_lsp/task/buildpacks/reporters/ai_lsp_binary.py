"""Runs one compiled test program for `go test` or `cargo test`, and reports.

Both harnesses share their output with the tests, so each has to show in a file that it came to
its end.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .ai_lsp_report import Report
else:
    from ai_lsp_report import Report

_GO_RESULT = re.compile(rb"\x16\s*--- (PASS|FAIL|SKIP): (\S+)")
_GO_NOISE = re.compile(rb"\x16(=== |\s*--- PASS|PASS)")
_OUTCOMES = {"PASS": "passed", "ok": "passed", "SKIP": "skipped", "ignored": "skipped"}


def run_go(command: list[str]) -> int:
    report = Report()
    package, profile = report.relative(Path.cwd()), report.path.with_suffix(".profile")
    # Go writes a profile only after the last test.
    flags = ["-test.v=test2json", f"-test.memprofile={profile}"]
    results: dict[str, str] = {}
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            if found := _GO_RESULT.search(line):
                name = found[2].decode(errors="replace").replace("/", "::")
                outcome = _OUTCOMES.get(found[1].decode(), "failed")
                if results.get(name, "passed") == "passed":
                    results[name] = outcome
            if not _GO_NOISE.match(line):
                sys.stdout.buffer.write(line)
    has_ended = profile.exists()
    for name, outcome in results.items():
        if has_ended or outcome != "passed":
            report.add(f"{package}::{name}", outcome)
    if has_ended:
        report.finish()
    return process.returncode


def run_rust(command: list[str]) -> int:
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
    sys.exit({"go": run_go, "rust": run_rust}[sys.argv[1]](sys.argv[2:]))
