import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.held_edits import MAX_CHARACTERS, MAX_EDITS, HeldFile
from ai_lsp.gate.journal import Journal, Mention
from ai_lsp.gate.report import Criterion, Report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def held(change_id):
    return Report(Verdict(Status.HOLD, ("Why.",)), "strict", Criterion(0, 5), change_id)


def test_it_keeps_the_newest_and_outlives_damage(tmp_path):
    journal = Journal(tmp_path)
    journal.record(held("lost"), "gate", [], [])
    journal.path.write_text("{")
    for number in range(105):
        journal.record(held(str(number)), "gate", [], [])
    assert [entry.id for entry in journal.entries()] == [str(n) for n in range(104, 4, -1)]
    assert journal.held("104").reason == "Why."
    assert Journal(tmp_path / "other").entries() == []


def test_a_journal_of_version_0_1_0_opens_whole(tmp_path):
    place = {"path": "a.py", "line": 2, "column": 3, "message": "No such name"}
    row = {"id": "ab", "time": 1.5, "caller": "Codex", "status": "HOLD", "reason": "Why."}
    journal = Journal(tmp_path)
    journal.path.parent.mkdir(parents=True)
    rows = [{**row, "files": ["a.py"], "places": [place]}]
    journal.path.write_text(json.dumps({"format": 1, "rows": rows}))
    journal.record(held("new"), "gate", [], [])
    old = journal.held("ab")
    assert {name: getattr(old, name) for name in row} == row
    assert (old.files, old.places) == (("a.py",), (Mention(**place),))


def test_a_held_edit_is_kept_without_its_private_or_oversized_files(tmp_path, home):
    key = "-----BEGIN PRIVATE KEY-----\nplantedplantedplantedplanted"
    changes = [
        FileChange(tmp_path / "a.py", "x = 1\r\n", "x = 2\r\ny = '😀'\r\n"),
        FileChange(tmp_path / ".env", None, "A=planted"),
        FileChange(tmp_path / "notes.txt", key, None),
        FileChange(tmp_path / "b.py", "planted", "planted", moved_from=tmp_path / "clients/b.py"),
        FileChange(tmp_path / "big.py", None, "planted" + " " * MAX_CHARACTERS),
    ]
    journal = Journal(tmp_path)
    journal.record(held("ab"), "gate", changes, ["clients/"])
    shown, *hidden = journal.edits.files("ab")
    assert shown == HeldFile("a.py", "a.py", changes[0].before, changes[0].after)
    assert [bool(file.hidden_because) for file in hidden] == [True] * 4
    assert journal.held("ab").changed_lines == "+2 -1"
    assert not any(b"planted" in path.read_bytes() for path in home.rglob("*.json"))


def test_held_edits_are_bounded_and_expire_in_every_workspace(tmp_path, home):
    journal = Journal(tmp_path)
    for number in range(MAX_EDITS + 3):
        journal.record(held(str(number)), "gate", [FileChange(tmp_path / "a.py", "", "a")], [])
    kept = list((home / "gate/held").iterdir())
    assert len(kept) == MAX_EDITS
    for path in kept:
        os.utime(path, (0, time.time() - 25 * 60 * 60))
    Journal(tmp_path / "other").record(held(""), "gate", [], [])
    assert not any(path.exists() for path in kept)


def test_of_many_who_ask_at_once_one_gets_the_approval(tmp_path):
    Approvals(tmp_path).grant("a")
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: Approvals(tmp_path).spend("a", []), range(8))) == 1
