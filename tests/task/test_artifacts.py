import os
import time

from ai_lsp.task.artifacts import KEPT_DAYS, Artifacts, remove_expired


def saved(days_ago, *more):
    record = Artifacts()
    record.save_patch(b"a patch")
    record.save_evidence("DONE")
    for name in more:
        (record.folder / name).touch()
    for path in (*record.folder.iterdir(), record.folder):
        os.utime(path, (then := time.time() - days_ago * 24 * 60 * 60, then))
    return record


def test_only_old_records_that_the_user_has_left_alone_go(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path))
    old, edited, recent = saved(KEPT_DAYS + 1), saved(KEPT_DAYS + 1), saved(KEPT_DAYS - 1)
    annotated = saved(KEPT_DAYS + 1, "notes.txt")
    edited.patch_path.write_text("mine")

    assert remove_expired() == [old.patch_path]
    assert not old.folder.exists()
    assert all(record.patch_path.exists() for record in (edited, recent, annotated))
