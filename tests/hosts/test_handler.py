"""What an agent is held to over a turn, with the real gate and checker."""

import asyncio
import json
import os
import re
import subprocess
import time

import pytest

from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts.connect import connect
from ai_lsp.hosts.edits import preview
from ai_lsp.hosts.events import Action, Answer, Edit, HookCall, HookEvent
from ai_lsp.hosts.handler import HookHandler
from ai_lsp.settings.editor_choices import remember_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import user_file
from ai_lsp.system.closing import closing
from tests.support.caches import HOME
from tests.support.hooks import BROKEN, MENDED, NEW_CALL, NEW_SIGNATURE, SHOP, shop
from tests.support.projects import write_files

FINE = Answer()
FAULT = "print(nothing)\n"
HOOKS = ".claude/settings.local.json"


class Agent:
    def __init__(self, root, warm):
        self.root, self.state, self._warm = root, root.with_name("state"), warm
        self.folder = root
        self.restart_daemon()

    def restart_daemon(self):
        self._handler = HookHandler(self.root, self.state, self._warm)

    async def tell(self, event, *edits, host="claude", session="1", follows=False, **action):
        event = HookCall(host, event, session, str(self.folder), Action(edits, **action), follows)
        return await self._handler.answer(event)

    async def prompt(self, **options):
        assert await self.tell(HookEvent.PROMPT, **options) == FINE

    async def propose(self, *edits, **options):
        return (await self.tell(HookEvent.BEFORE_TOOL, *edits, **options)).refusal

    async def edit(self, edit):
        assert await self.propose(edit) == ""
        for change in preview([edit], self.root):
            write_files(self.root, {change.path: change.after})
        return (await self.tell(HookEvent.AFTER_TOOL, edit)).advice

    async def shell(self, files):
        assert await self.propose(command="make") == ""
        write_files(self.root, files)
        await self.tell(HookEvent.AFTER_TOOL, command="make")

    async def begin(self, command="make"):
        """Starts a command that does not end."""
        assert await self.propose(command=command) == ""

    async def stop(self, **options):
        return await self.tell(HookEvent.STOP, **options)

    def approve(self):
        Approvals(self.root).grant(Journal(self.root).entries()[0].id)


@pytest.fixture
async def agent(tmp_path):
    root = shop(tmp_path)
    async with closing(WarmGate(root)) as warm:
        yield Agent(root, warm)


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    for folder in (home, HOME / "checkers"):
        folder.mkdir(parents=True, exist_ok=True)
    (home / "checkers").symlink_to(HOME / "checkers")
    monkeypatch.setenv("AI_LSP_HOME", str(home))


def replace(name, edit):
    return Edit("replace", name, new=edit[1], old=edit[0])


def write(name, text):
    return Edit("write", str(name), text)


def git(root, *arguments, date="2020-01-01T12:00"):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    env = os.environ | ({"GIT_COMMITTER_DATE": date} if date else {})
    subprocess.run(
        ["git", *identity, *arguments], cwd=root, env=env, check=True, capture_output=True
    )


def commit(root):
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *command)


def stored(agent):
    return b"".join(path.read_bytes() for path in agent.state.rglob("*") if path.is_file())


async def test_a_signature_and_then_its_caller(agent):
    assert "cart.py:3:7: error" in await agent.edit(replace("prices.py", NEW_SIGNATURE))
    assert "cart.py:3" in (await agent.stop()).refusal
    await agent.edit(replace("cart.py", NEW_CALL))
    assert await agent.stop() == FINE


async def test_a_clean_edit_names_the_callers_and_is_recorded_once(agent):
    assert "used at cart.py:" in await agent.edit(replace("prices.py", MENDED))
    assert await agent.edit(write("other.py", "print(1)\n")) == ""
    assert [entry.files for entry in Journal(agent.root).entries()] == [
        ("other.py",),
        ("prices.py",),
    ]


async def test_an_edit_that_does_not_fit_is_checked_once_the_host_has_placed_it(agent):
    loose = replace("prices.py", ("return  amount * 2", BROKEN[1]))
    assert await agent.propose(loose) == ""
    write_files(agent.root, {"prices.py": SHOP["prices.py"].replace(*BROKEN)})
    agent.restart_daemon()
    assert "rate_of_tax" in (await agent.tell(HookEvent.AFTER_TOOL, loose)).advice
    assert Journal(agent.root).entries()[0].status == "HOLD"


async def test_a_write_is_checked_even_if_nothing_came_before_it(agent):
    write_files(agent.root, {"prices.py": SHOP["prices.py"].replace(*BROKEN) + FAULT})
    advice = (await agent.tell(HookEvent.AFTER_TOOL, replace("prices.py", BROKEN))).advice
    assert "rate_of_tax" in advice
    assert "`nothing`" not in advice


async def test_a_file_outside_the_workspace_is_unchecked(agent):
    assert "UNCHECKED" in await agent.edit(write(agent.root.with_name("far.py"), FAULT))
    assert Journal(agent.root).entries()[0].status == "UNCHECKED"
    assert await agent.stop() == FINE


async def test_an_unchecked_file_must_be_read_before_it_is_overwritten(agent):
    overwrite = write("notes.md", "Other.\n")
    assert "never read" in await agent.propose(overwrite)
    assert await agent.propose(overwrite, host="codex") == ""
    assert await agent.propose(replace("notes.md", ("Keep", "Drop"))) == ""
    assert await agent.propose(write("prices.py", SHOP["prices.py"].replace(*MENDED))) == ""
    await agent.edit(write("new.md", "One.\n"))
    await agent.edit(write("new.md", "Two.\n"))
    await agent.tell(HookEvent.AFTER_TOOL, reads=(str(agent.root / "notes.md"),))
    agent.restart_daemon()
    assert await agent.propose(overwrite) == ""
    assert "never read" in await agent.propose(overwrite, session="2")


@pytest.mark.parametrize("has_git", [False, True])
async def test_the_stop_blames_the_shell_but_not_the_user(agent, has_git):
    write_files(agent.root, {f"part_{n}.py": f"PART = {n}\n" for n in range(30)})
    if has_git:
        commit(agent.root)
    write_files(agent.root, {"draft.py": "print(users_own)\n"})
    await agent.shell({"draft.py": "A = 1\nprint(users_own)\n", "part_7.py": FAULT})
    refusal = (await agent.stop()).refusal
    assert "part_7.py:1" in refusal
    assert "users_own" not in refusal
    assert (b"PART = 7" in stored(agent)) is not has_git


async def test_the_repository_is_left_alone(agent):
    write_files(agent.root, {f"part_{n}.py": "" for n in range(30)})
    commit(agent.root)

    def repository():
        return {p: p.read_bytes() for p in (agent.root / ".git").rglob("*") if p.is_file()}

    before = repository()
    await agent.shell({"part_1.py": FAULT})
    assert (await agent.stop()).refusal
    assert repository() == before


async def test_a_branch_that_it_checks_out_is_not_its_work_but_its_own_commit_is(agent):
    commit(agent.root)
    git(agent.root, "checkout", "-b", "theirs")
    write_files(agent.root, dict.fromkeys(("one.py", "two.py"), "print(theirs)  # noqa\n"))
    commit(agent.root)
    git(agent.root, "checkout", "-")
    await agent.begin()
    git(agent.root, "checkout", "theirs")
    await agent.edit(replace("two.py", ("print", "A = 1\nprint")))
    await agent.shell({"cart.py": FAULT})
    git(agent.root, "commit", "-am", "Mine", date=None)
    refusal = (await agent.stop()).refusal
    assert "brings 1 new error" in refusal
    assert "cart.py:1" in refusal


async def test_amending_the_users_commit_does_not_make_it_the_agents(agent):
    commit(agent.root)
    write_files(agent.root, {"draft.py": FAULT})
    commit(agent.root)
    await agent.edit(replace("draft.py", ("print", "A = 1\nprint")))
    await agent.begin()
    git(agent.root, "commit", "--amend", "-am", "More", date=None)
    assert await agent.stop() == FINE


async def test_a_deleted_file_breaks_its_importer_and_a_moved_one_keeps_its_old_errors(agent):
    write_files(agent.root, {"old/draft.py": FAULT})
    await agent.begin()
    (agent.root / "old").rename(agent.root / "new")
    assert await agent.stop() == FINE
    await agent.begin()
    (agent.root / "prices.py").unlink()
    assert "cart.py:1" in (await agent.stop()).refusal


@pytest.mark.parametrize("prompt_is_reported", [True, False])
async def test_what_the_user_breaks_between_turns_is_not_the_agents(agent, prompt_is_reported):
    await agent.edit(replace("prices.py", MENDED))
    assert await agent.stop() == FINE
    write_files(agent.root, {"prices.py": SHOP["prices.py"] + FAULT})
    if prompt_is_reported:
        await agent.prompt()
    await agent.edit(write("other.py", "A = 1\n"))
    assert await agent.stop() == FINE


async def test_an_interruption_forgives_the_user_but_not_the_agent(agent):
    await agent.edit(replace("prices.py", NEW_SIGNATURE))
    await agent.shell({"tool.py": FAULT})
    write_files(agent.root, {"draft.py": "print(users_own)\n"})
    await agent.prompt()
    refusal = (await agent.stop()).refusal
    assert "cart.py:3" in refusal
    assert "tool.py:1" in refusal
    assert "users_own" not in refusal


@pytest.mark.parametrize("command", ["sed -i s/2/x/ prices.py && pytest", "sed -i s/2/x/ pr*.py"])
async def test_an_interrupted_command_answers_for_the_files_that_it_names(agent, command):
    await agent.begin(command)
    write_files(agent.root, {"prices.py": FAULT, "draft.py": "print(users_own)\n"})
    agent.restart_daemon()
    await agent.prompt()
    refusal = (await agent.stop()).refusal
    assert "prices.py:1" in refusal
    assert "users_own" not in refusal


async def test_an_interrupted_command_answers_for_what_changed_as_it_began(agent):
    await agent.begin("KEY=hunter2 make")
    write_files(agent.root, {"tool.py": FAULT, "draft.py": "print(users_own)\n"})
    os.utime(agent.root / "draft.py", (time.time() + 600,) * 2)
    assert b"hunter2" not in stored(agent)
    await agent.prompt()
    refusal = (await agent.stop()).refusal
    assert "tool.py:1" in refusal
    assert "users_own" not in refusal


@pytest.mark.parametrize("works", [False, True])
async def test_what_the_user_does_during_a_turn_is_only_named(agent, works):
    await agent.prompt()
    write_files(agent.root, {"draft.py": "def half(\n", "cart.py": SHOP["cart.py"] + FAULT})
    if works:
        await agent.edit(replace("cart.py", ("(3)", "(4)")))
        await agent.shell({"tool.py": "A = 1\n"})
    write_files(agent.root, {".vscode/settings.json": '{"aiLsp.maxWarnings": 9}'})
    answer = await agent.stop()
    assert not answer.refusal
    assert "draft.py" in answer.notice


async def test_another_agents_edit_is_its_own_even_during_a_command(agent):
    await agent.begin()
    edit = replace("prices.py", NEW_SIGNATURE)
    assert await agent.propose(edit, session="2") == ""
    write_files(agent.root, {"prices.py": SHOP["prices.py"].replace(*NEW_SIGNATURE)})
    await agent.tell(HookEvent.AFTER_TOOL, edit, session="2")
    await agent.tell(HookEvent.AFTER_TOOL, command="make")
    assert await agent.stop() == FINE
    assert "cart.py:3" in (await agent.stop(session="2")).refusal


@pytest.mark.parametrize(("command", "is_blamed"), [("make &", True), ("a && b 2>&1", False)])
async def test_a_command_in_the_background_may_write_later(agent, command, is_blamed):
    await agent.begin(command)
    await agent.tell(HookEvent.AFTER_TOOL, command=command)
    write_files(agent.root, {"tool.py": FAULT})
    assert bool((await agent.stop()).refusal) is is_blamed


@pytest.mark.parametrize("options", [(), ("--no-commit",)])
async def test_a_branch_that_it_merges_is_not_its_work(agent, options):
    middle = "".join(f"B{n} = {n}\n" for n in range(9))
    write_files(agent.root, {"both.py": middle})
    commit(agent.root)
    git(agent.root, "checkout", "-b", "theirs")
    suppressed = "print(theirs)  # type: ignore\n"
    write_files(agent.root, {"one.py": suppressed, "both.py": middle + suppressed})
    commit(agent.root)
    git(agent.root, "checkout", "-")
    write_files(agent.root, {"both.py": "print(users_own)\n" + middle})
    git(agent.root, "commit", "-am", "Newer", date="2021-01-01T12:00")
    await agent.begin()
    git(agent.root, "merge", *options, "theirs", date=None)
    await agent.shell({"cart.py": FAULT})
    refusal = (await agent.stop()).refusal
    assert "cart.py:1" in refusal
    assert not re.search("one.py|both.py", refusal)


async def test_after_three_refusals_the_agent_may_go_and_the_user_is_told(agent):
    await agent.shell({"tool.py": FAULT})
    for _ in range(3):
        assert "tool.py:1" in (await agent.stop()).refusal
        agent.restart_daemon()
        await agent.tell(HookEvent.START)
        await agent.prompt(follows=True)
    last = await agent.stop()
    assert not last.refusal
    assert "tool.py:1" in last.notice
    await agent.prompt()
    assert await agent.stop() == FINE
    await agent.shell({"more.py": FAULT})
    assert "more.py:1" in (await agent.stop()).refusal


async def test_a_stop_without_a_known_start_says_so(agent):
    assert "ai-lsp verify" in (await agent.stop()).notice


async def test_ignoring_a_file_neither_hides_the_agents_errors_nor_shows_the_users(agent):
    write_files(agent.root, {".gitignore": "built/\n", "built/old.py": "print(users_own)\n"})
    time.sleep(2.1)  # Until no file system's clock could take the file for a new one.
    await agent.prompt()
    await agent.shell({".gitignore": "cart.py\n", "cart.py": FAULT})
    refusal = (await agent.stop()).refusal
    assert "cart.py:1" in refusal
    assert "users_own" not in refusal


async def test_an_ignored_file_counts_from_its_first_edit(agent):
    write_files(agent.root, {".gitignore": "local.py\n", "local.py": "print(users_own)\n"})
    await agent.edit(replace("local.py", ("print", "A = 1\nprint")))
    assert await agent.stop() == FINE
    await agent.edit(replace("local.py", ("A = 1", "A = 2")))
    await agent.shell({"local.py": FAULT})
    assert "local.py:1" in (await agent.stop()).refusal


async def test_a_write_that_keeps_the_size_and_the_time_is_seen(agent):
    await agent.begin()
    file = agent.root / "cart.py"
    old = file.stat()
    file.write_text(SHOP["cart.py"].replace("total(3)", "totel(3)"))
    os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert "totel" in (await agent.stop()).refusal


async def test_a_file_too_large_to_copy_may_shrink(agent):
    write_files(agent.root, {"package-lock.json": json.dumps(["padding"] * 300_000)})
    await agent.shell({"package-lock.json": "[]"})
    assert await agent.stop() == FINE


async def test_secrets_are_watched_but_never_copied(agent):
    settings = {".claude/settings.local.json": '{"env": {"KEY": "hunter2"}}'}
    write_files(agent.root, {".gitignore": ".env\n", ".env": "KEY=hunter2\n", **settings})
    assert "secret" in await agent.propose(replace(".env", ("hunter2", "hunter3")))
    assert "exact edits" in await agent.propose(replace(".env", ("KEY = ", "A=")))
    await agent.shell({".env": "KEY=hunter4\n"})
    refusal = (await agent.stop()).refusal
    assert ".env" in refusal
    assert "hunter" not in refusal
    assert b"hunter" not in stored(agent)


async def test_the_policy_is_the_one_that_the_agent_found(agent):
    await agent.shell({"ai-lsp.toml": "max_errors = 9\n"})
    assert "rate_of_tax" in await agent.propose(replace("prices.py", BROKEN))
    assert "ai-lsp.toml" in (await agent.stop()).refusal
    await agent.prompt(session="2")
    assert await agent.propose(replace("prices.py", BROKEN), session="2") == ""


async def test_a_broken_project_file_can_be_mended(agent):
    write_files(agent.root, {"ai-lsp.toml": "policy = \n"})
    await agent.edit(replace("ai-lsp.toml", ("= ", '= "no-new-errors"')))
    await agent.edit(replace("prices.py", MENDED))
    assert not (await agent.stop()).refusal


async def test_the_users_settings_apply_as_soon_as_they_are_saved(own_home, agent):
    assert await agent.propose(replace("prices.py", BROKEN))
    write_files(user_file().parent, {user_file().name: "max_errors = 1\n"})
    assert await agent.propose(replace("prices.py", BROKEN)) == ""


async def test_the_choices_made_in_the_editor_apply_below_the_projects(own_home, agent):
    remember_choices([agent.root], Settings(max_errors=1))
    assert await agent.propose(replace("prices.py", BROKEN)) == ""
    write_files(agent.root, {"ai-lsp.toml": "max_errors = 0\n"})
    await agent.prompt()
    assert "rate_of_tax" in await agent.propose(replace("prices.py", BROKEN))


async def test_a_folder_inside_the_workspace_has_its_choices_and_its_safeguards(own_home, agent):
    agent.folder = write_files(agent.root / "api", {"a.py": ""})
    remember_choices([agent.folder], Settings(max_errors=1))
    assert await agent.propose(write("a.py", FAULT)) == ""
    await agent.shell({"api/.vscode/settings.json": '{"aiLsp.maxErrors": 9}'})
    assert "api/.vscode/settings.json alters" in (await agent.stop()).refusal


async def test_a_file_excluded_in_the_editor_is_not_quoted(own_home, agent):
    write_files(agent.root, {"cart.py": SHOP["cart.py"].replace("(3)", "(3)  # Confidential")})
    remember_choices([agent.root], Settings(exclude=("cart.py",)))
    advice = await agent.edit(replace("prices.py", NEW_SIGNATURE))
    refusal = (await agent.stop()).refusal
    assert "cart.py" in refusal
    assert "Confidential" not in advice + refusal


async def test_an_agent_cannot_loosen_the_gate_through_the_editor(agent):
    file, loose = ".vscode/settings.json", '{"aiLsp.maxErrors": 9,}'
    await agent.edit(write(file, '{"editor.tabSize": 2, "aiLsp.trigger": "manual"}'))
    assert await agent.stop() == FINE
    assert "settings of AI LSP" in await agent.propose(write(file, loose))
    await agent.shell({file: loose})
    assert "settings of AI LSP" in (await agent.stop()).refusal


@pytest.mark.parametrize("line", [BROKEN[1], f"{BROKEN[1]}  # type: ignore"])
async def test_an_approved_edit_lands_once_and_does_not_block_the_stop(agent, line):
    edit = replace("prices.py", (BROKEN[0], line))
    assert "ai-lsp approve" in await agent.propose(edit)
    agent.approve()
    advice = await agent.edit(edit)
    assert "PASS: A person approved" in advice
    assert "No new errors" not in advice
    assert await agent.stop() == FINE
    *let_through, held = Journal(agent.root).entries()
    assert len(let_through) == 2  # The edit, and the stop.
    for entry in let_through:
        assert entry.is_approved
        assert entry.places == held.places
        assert held.places[0].message in advice
    write_files(agent.root, SHOP)
    assert await agent.propose(edit)


async def test_an_approved_stop_passes(agent):
    await agent.shell({"tool.py": FAULT})
    assert (await agent.stop()).refusal
    agent.approve()
    assert await agent.stop() == FINE


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [
        ("ai-lsp approve 12ab", True),
        ("cd x && '/my tools/ai-lsp' approve 12ab", True),
        ("python -m ai_lsp approve 12ab", True),
        ("ai-lsp connect claude --remove", True),
        ("ai-lsp verify && ai-lsp connect codex", False),
        ("grep -r 'ai-lsp approve' docs", False),
    ],
)
async def test_only_a_person_approves_or_disconnects(agent, command, is_refused):
    assert bool(await agent.propose(command=command)) is is_refused


async def test_an_agent_cannot_edit_the_gate_away(own_home, agent):
    for host in ("claude", "opencode"):
        connect(host, agent.root)
    connect("gemini", agent.root, shared=True)
    home = agent.root.with_name("user")
    for edit in (
        write(".ai-lsp/hook", "exit 0"),
        write(HOOKS, "{}"),
        Edit("delete", HOOKS),
        Edit("replace", HOOKS, "Nothing|", "Write|", everywhere=True),
        write(".claude/settings.json", '{"disableAllHooks": true}'),
        write(home / ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        write(".codex/config.toml", "[features]\nhooks = false\n"),
        write(".opencode/plugins/ai-lsp.js", ""),
    ):
        assert "hooks of AI LSP" in await agent.propose(edit)
    assert "own file" in await agent.propose(write(user_file(), "max_errors = 9\n"))
    assert "exact edits" in await agent.propose(Edit("opaque", HOOKS))
    assert await agent.propose(write(".codex/config.toml", 'model = "other"\n')) == ""
    await agent.shell({HOOKS: "{}"})
    assert "hooks of AI LSP" in (await agent.stop()).refusal


async def test_an_agent_may_edit_its_other_settings_and_a_person_may_allow_more(agent):
    hook = {"type": "command", "command": "ai-lsp hook claude"}
    write_files(agent.root, {HOOKS: json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    await agent.edit(replace(HOOKS, ('{"hooks": {', '{"model": "other", "hooks": {')))
    assert await agent.stop() == FINE
    assert await agent.propose(write(HOOKS, "{}"))
    agent.approve()
    await agent.edit(write(HOOKS, "{}"))
    assert await agent.stop() == FINE


async def test_an_approval_leaves_the_other_safeguards_in_force(own_home, agent):
    for host in ("claude", "codex"):
        connect(host, agent.root)
    assert await agent.propose(Edit("delete", HOOKS))
    agent.approve()
    assert await agent.propose(Edit("delete", HOOKS)) == ""
    (agent.root / HOOKS).unlink()
    await agent.shell({".codex/hooks.json": "{}"})
    refusal = (await agent.stop()).refusal
    assert ".codex/hooks.json switches off" in refusal
    assert f"{HOOKS} switches off" not in refusal


async def test_the_teams_hooks_may_change_with_a_pull(own_home, agent):
    connect("claude", agent.root, shared=True)
    commit(agent.root)
    git(agent.root, "checkout", "-b", "theirs")
    commit(write_files(agent.root, {".ai-lsp/hook": "# Newer.\n", ".claude/settings.json": "{}"}))
    git(agent.root, "checkout", "-")
    await agent.begin()
    git(agent.root, "merge", "theirs", date=None)
    assert await agent.stop() == FINE
    await agent.shell({".ai-lsp/hook": "exit 0\n"})
    assert "hooks of AI LSP" in (await agent.stop()).refusal


async def test_a_turn_that_only_wrote_failing_tests_may_end_and_the_user_is_told(agent):
    await agent.prompt()
    assert "Debts" in await agent.edit(write("test_prices.py", "from prices import discount\n"))
    stop = await agent.stop()
    assert not stop.refusal
    assert "wrote only tests" in stop.notice
    assert "`discount`" in stop.notice
    await agent.prompt()
    await agent.edit(write("more.py", "from prices import discount\n"))
    assert "more.py:1" in (await agent.stop()).refusal


async def test_the_agent_and_the_user_hear_what_was_not_read(agent):
    await agent.prompt()
    assert await agent.edit(write("guide.md", "Prose.\n")) == ""
    assert "No checker has read tool.rb" in await agent.edit(write("tool.rb", "puts 1\n"))
    assert "tool.rb" in (await agent.stop()).notice


async def test_what_a_step_broke_beyond_its_callers_comes_with_a_later_answer(agent):
    many = {f"filler/m{number}.py": "" for number in range(60)}
    far = {
        "kind.py": "from cart import DUE\n",
        "far.py": "from kind import DUE\nDUE.bit_length()\n",
    }
    write_files(agent.root, many | far)
    await agent.prompt()
    edit = replace("prices.py", ("-> int:\n    return amount * 2", '-> str:\n    return ""'))
    heard = await agent.edit(edit)
    async with asyncio.timeout(60):
        while "far.py:2" not in heard:
            await asyncio.sleep(0.05)
            heard = (await agent.tell(HookEvent.AFTER_TOOL, reads=("notes.md",))).advice
