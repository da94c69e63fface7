from tests.benchmarks.soak import soak
from tests.benchmarks.soak_project import is_right


async def test_a_short_day_of_mishaps_shows_nothing_wrong_and_leaves_no_process(tmp_path):
    record = await soak(tmp_path, keys=500, files=10, keys_per_kill=80)
    assert not record.faults
    for event in ("shown as PASS", "cancelled", "branch switches", "renames", "models killed"):
        assert record.counts[event], record.counts


def test_the_soak_objects_only_to_a_missing_member_that_the_suggestion_spelt():
    line = "total += stock.south_count()"
    assert is_right(line, 3, len(line), ["south"])
    assert not is_right(line, 3, len(line), ["north"])
    assert not is_right(line, len(line) - 3, len(line), ["north"])
    assert is_right(line, len(line) - 2, len(line), ["north"])
