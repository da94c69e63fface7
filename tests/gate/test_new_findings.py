from itertools import permutations

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.gate.new_findings import compare


def test_changed_files_come_first_whichever_was_answered_first(tmp_path):
    paths = [tmp_path / name for name in ("shop.py", "a.py", "b/c.py")]
    changed = [Difference(FileChange(paths[0], "", "x\n"))]
    for answered in permutations(paths):
        after = {
            path: [Finding(Place.of_file(path), Severity.ERROR, "ty", "code", "Wrong.")]
            for path in answered
        }
        assert [each.place.path for each in compare({}, after, changed).new] == paths
