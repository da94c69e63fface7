"""Names that differ only in case, which macOS and Windows take for one file, and drive letters."""

import json
import os
import sys

import pytest
from lsprotocol import types

from ai_lsp.domain.edits import FileChange
from ai_lsp.server.addresses import Addresses
from ai_lsp.server.documents import Documents
from ai_lsp.server.proposals import workspace_edit
from ai_lsp.task.apply import ApplyError, apply_changes
from tests.support.command import ai_lsp
from tests.support.copies import repository, run_git
from tests.support.hooks import BROKEN, DIALECTS, field_at, run_hook, shop, stop_daemon
from tests.support.projects import open_checkers, python_project, typescript_project, write_files

LANGUAGES = {
    "ts": (typescript_project, "export const total = 1;\n", 'export { total } from "./NAME";\n'),
    "py": (python_project, "total = 1\n", "from NAME import total\n"),
}


@pytest.fixture(params=LANGUAGES)
def project(request, tmp_path):
    """A committed project in which `till` imports `Cart`: its root, an ending and `till`'s text."""
    make, cart, till = LANGUAGES[request.param]
    files = {f"Cart.{request.param}": cart, f"till.{request.param}": till.replace("NAME", "Cart")}
    return repository(make(tmp_path / "José Díaz", files), {}), request.param, till


def rename(root, old, new):
    """In two steps, since Wine ignores a rename that changes only the case."""
    run_git(root, "mv", old, "between")
    run_git(root, "mv", "between", new)


def verdict(root, *arguments):
    result = ai_lsp(*arguments, "--json", cwd=root)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)["verdict"]


@pytest.mark.parametrize(("imported", "expected"), [("cart", "PASS"), ("Cart", "HOLD")])
def test_a_change_of_case_is_judged_as_a_rename(imported, expected, project):
    root, ending, till = project
    rename(root, f"Cart.{ending}", f"cart.{ending}")
    write_files(root, {f"till.{ending}": till.replace("NAME", imported)})
    (root.parent / "rename.diff").write_bytes(run_git(root, "diff", "-M", "HEAD"))
    assert verdict(root, "verify") == expected

    rename(root, f"cart.{ending}", f"Cart.{ending}")
    write_files(root, {f"till.{ending}": till.replace("NAME", "Cart")})
    assert verdict(root, "gate", "--patch", root.parent / "rename.diff") == expected


@pytest.mark.parametrize("ending", LANGUAGES)
async def test_a_name_is_checked_in_each_spelling_in_turn(ending, tmp_path):
    root = LANGUAGES[ending][0](tmp_path, {})
    async with open_checkers(root) as checkers:
        for name, undefined in (("Cart", "first"), ("cart", "second"), ("Cart", "third")):
            path = root / f"{name}.{ending}"
            async with checkers.trial({path: f"{undefined}\n"}) as trial:
                assert undefined in [each.name for each in await trial.findings(path)]


def test_a_task_applies_a_change_of_case(tmp_path):
    write_files(tmp_path, {"Cart.ts": "1"})
    apply_changes([FileChange(tmp_path / "cart.ts", "1", "2", tmp_path / "Cart.ts")], tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"cart.ts": "2"}


def test_the_editor_applies_a_change_of_case(tmp_path):
    write_files(tmp_path, {"Cart.ts": "1"})
    change = FileChange(tmp_path / "cart.ts", "1", "2", tmp_path / "Cart.ts")
    documents = Documents()
    item = types.TextDocumentItem(change.old_path.as_uri(), "typescript", 1, "1")
    documents.open(item, change.old_path)
    rename, _ = workspace_edit([change], documents, Addresses(documents)).document_changes
    assert (rename.old_uri[-7:], rename.new_uri[-7:]) == ("Cart.ts", "cart.ts")


def test_a_new_file_never_overwrites_one_in_another_case(tmp_path):
    write_files(tmp_path, {"Cart.ts": "mine"})
    creation = [FileChange(tmp_path / "cart.ts", None, "new")]
    if (tmp_path / "cart.ts").exists():
        with pytest.raises(ApplyError):
            apply_changes(creation, tmp_path)
    else:
        apply_changes(creation, tmp_path)
    assert (tmp_path / "Cart.ts").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has drive letters.")
def test_an_agent_may_spell_the_drive_and_the_folders_in_any_case(tmp_path):
    root, claude = shop(tmp_path), DIALECTS["claude"]
    spellings = (str.lower, str.upper, lambda path: path.replace(os.sep, "/"))
    try:
        for spell in spellings:
            edit = claude.replace(spell(str(root)) + "/prices.py", *BROKEN)
            reply = run_hook("claude", claude.payload("before", spell(str(root)), edit))
            assert "prices.py:2" in field_at(reply, claude.denial)
    finally:
        stop_daemon(root)
