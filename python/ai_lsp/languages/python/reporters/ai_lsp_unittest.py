"""Stands in for `python -m unittest`, and reports."""

from __future__ import annotations

import unittest
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ai_lsp.languages.reporters.ai_lsp_report import Report
else:
    from ai_lsp_report import Report


class _Result(unittest.TextTestResult):
    def startTest(self, test: unittest.TestCase) -> None:  # noqa: N802
        super().startTest(test)
        self._before = self._counts()

    def stopTest(self, test: unittest.TestCase) -> None:  # noqa: N802
        super().stopTest(test)
        failed, skipped = (now > then for now, then in zip(self._counts(), self._before))  # noqa: B905
        has_passed = getattr(self, "_passed", None) is test
        outcome = "failed" if failed else "passed" if has_passed else "skipped"
        _report.add(_name(test), outcome if skipped or has_passed else "failed")

    def addSuccess(self, test: unittest.TestCase) -> None:  # noqa: N802
        super().addSuccess(test)
        self._passed = test

    def _counts(self) -> tuple[int, int]:
        failures = len(self.failures) + len(self.errors) + len(self.unexpectedSuccesses)
        return failures, len(self.skipped) + len(self.expectedFailures)


class _Runner(unittest.TextTestRunner):
    resultclass: Any = _Result

    def run(self, test: Any) -> Any:
        result = super().run(test)
        for fixture, _ in result.errors:
            if not isinstance(fixture, unittest.TestCase):  # As in "setUpClass (module.Class)".
                _report.add(str(fixture).partition("(")[2][:-1].replace(".", "::"), "failed")
        if not result.shouldStop:
            _report.finish()
        return result


def _name(test: unittest.TestCase) -> str:
    """A module that cannot be imported appears as a test of the loader's."""
    name = test.id()
    return (name.split(".", 3)[3] if name.startswith("unittest.loader.") else name).replace(
        ".", "::"
    )


if __name__ == "__main__":
    _report = Report()
    _report.watch_ports()
    unittest.main(module=None, testRunner=_Runner)
