import subprocess
import sys
import uuid
from pathlib import Path

from ai_lsp.system.scratch import Scratch

OWNER = (
    "import sys; from ai_lsp.system.scratch import Scratch;"
    "kept = Scratch(sys.argv[1]); print(kept.path, flush=True); input()"
)


def test_a_folder_stays_while_its_owner_lives_and_goes_once_it_is_killed():
    prefix = f"ai-lsp-test-{uuid.uuid4().hex}-"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWNER, prefix], **pipes) as owner:
        folder = Path(owner.stdout.readline().strip())
        Scratch(prefix).remove()
        assert folder.exists()
        owner.kill()
    Scratch(prefix).remove()
    assert not folder.exists()
