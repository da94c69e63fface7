import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.caches import HOME
from tests.support.systems import CAN_LINK

pytest.register_assert_rewrite("tests.support.next_edits")

os.environ["AI_LSP_HOME"] = str(HOME)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=not CAN_LINK)
def skip_at_a_symbolic_link(tmp_path, monkeypatch):
    """It comes after `tmp_path`, for which pytest tries to make a link of its own."""
    reason = "It needs a symbolic link."
    monkeypatch.setattr(Path, "symlink_to", lambda *_, **__: pytest.skip(reason))
