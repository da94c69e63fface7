from concurrent.futures import ThreadPoolExecutor

from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import Criterion, Report


def held(change_id):
    return Report(Verdict(Status.HOLD, ("Why.",)), "strict", Criterion(0, 5), change_id)


def test_it_keeps_the_newest_and_outlives_damage(tmp_path):
    journal = Journal(tmp_path)
    journal.record(held("lost"), "gate")
    journal.path.write_text("{")
    for number in range(105):
        journal.record(held(str(number)), "gate")
    assert [entry.id for entry in journal.entries()] == [str(n) for n in range(104, 4, -1)]
    assert journal.held("104").reason == "Why."
    assert Journal(tmp_path / "other").entries() == []


def test_of_many_who_ask_at_once_one_gets_the_approval(tmp_path):
    Approvals(tmp_path).grant("a")
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: Approvals(tmp_path).spend("a", []), range(8))) == 1
