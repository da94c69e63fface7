"""The reporter for pytest, as a plugin."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ai_lsp.languages.reporters.ai_lsp_report import Report
else:
    from ai_lsp_report import Report


def pytest_configure(config: Any) -> None:
    if "AI_LSP_REPORTS" in os.environ:
        os.environ.pop("PYTEST_PLUGINS", None)
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(_Reporter())


class _Reporter:
    def __init__(self) -> None:
        self._report = Report()
        self._report.watch_ports()
        self._running: dict[str, str] = {}
        self._ended = 0

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._report.add(report.nodeid, report.outcome)

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = report.nodeid
        if self._running.get(test) != "failed" and (report.when == "call" or not report.passed):
            self._running[test] = report.outcome
        # A test that ends the whole run is torn down without ever having a result.
        if report.when == "teardown" and test in self._running:
            self._report.add(test, self._running.pop(test))
            self._ended += 1

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        for test, outcome in self._running.items():
            self._report.add(test, "failed" if outcome == "passed" else outcome)
        if exitstatus in (0, 1, 5) and self._ended >= session.testscollected:
            self._report.finish()
