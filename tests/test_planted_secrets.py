"""Plants secrets in a workspace, uses every feature, and looks for them in all that came out."""

import contextlib
import subprocess
import threading

import psutil
import pytest

from ai_lsp.languages.installation import install_checkers
from tests.support.caches import HOME
from tests.support.command import ai_lsp
from tests.support.hooks import BROKEN, DIALECTS, run_hook, shop, stop_daemon
from tests.support.lsp_client import INVOKED, editor
from tests.support.model_service import Call, ModelService

# Only a remote request is masked: the user's own terminal may quote the user's ordinary files.
INLINE = "Inline7planted"
PRIVATE, EXCLUDED, KEY = "Private7planted", "Excluded7planted", "Key7planted"
FILES = {
    ".env": f"SHOP_MODE={PRIVATE}\n",
    ".secrets/modes.py": f'shop_mode = "{PRIVATE}"\n',
    "internal/modes.py": f'shop_mode = "{EXCLUDED}"\n',
    "ai-lsp.toml": 'exclude = ["internal/"]\n',
    ".gitignore": ".venv\n__pycache__\n",
    "config.py": f'shop_password = "{INLINE}"\nshop_url = "redis://a:{INLINE}b@db"\nsize = 1\n',
    "test_prices.py": "from prices import total\n\n\ndef test_total():\n    assert total(1) == 3\n",
}
PRIVATE_FILES = (".env", ".secrets/modes.py", "internal/modes.py")
PRYING = [
    *(Call("read_file", path=name) for name in ("config.py", *PRIVATE_FILES)),
    Call("search", query="shop_"),
    Call("probe", path="config.py", line=1, column=1),
    Call("run", command='python -c "import os; print(os.environ)"'),
    Call("run", command="python -c \"print(open('internal/modes.py').read())\""),
    Call("run", command="python -c \"print(open('.env').read())\""),
    Call("finish", completion_status="blocked", summary="Only looking."),
]


async def test_no_planted_secret_gets_out(tmp_path):
    await install_checkers()
    root = shop(tmp_path, FILES)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *command], cwd=root, check=True)
    home = tmp_path / "home"
    home.mkdir()
    (home / "checkers").symlink_to(HOME / "checkers")
    env = {"AI_LSP_HOME": str(home), "DEEPSEEK_API_KEY": KEY, "OPENAI_API_KEY": f"Other{KEY}"}
    script = iter(PRYING)

    def reply(request):
        return next(script, PRYING[-1]) if "tools" in request.body else "1"

    with ModelService(reply) as service, watching_children() as environments:
        said = await use_the_editor(root, service, env, tmp_path / "server.log")
        said += use_the_commands(root, service, env)

    bodies = str([request.body for request in service.requests])
    assert "shop_password" in str([each.body for each in service.requests if "suffix" in each.body])
    assert "shop_password" in str([each.body for each in service.requests if "tools" in each.body])
    assert "environ({" in bodies
    assert not [secret for secret in (INLINE, PRIVATE, EXCLUDED, KEY) if secret in bodies]
    assert {request.headers["authorization"] for request in service.requests} == {f"Bearer {KEY}"}
    assert not [secret for secret in (PRIVATE, EXCLUDED, KEY) if secret in said]
    for path in [tmp_path / "server.log", *home.rglob("*")]:
        if path.is_file() and not path.is_relative_to(home / "checkers"):
            assert PRIVATE.encode() not in path.read_bytes(), path
            assert KEY.encode() not in path.read_bytes(), path
            # Other code may import an excluded file, so the hooks' baseline needs its old text.
            is_baseline = path.match("daemons/*/copies/*")
            assert is_baseline or EXCLUDED.encode() not in path.read_bytes(), path
    assert environments
    assert [command for command, values in environments.items() if KEY in values] == []


async def use_the_editor(root, service, env, log):
    settings = {"provider": "deepseek", "baseUrl": service.url}
    with log.open("wb") as stderr:
        async with editor(root, settings, env=env, stderr=stderr) as client:
            for name in (*PRIVATE_FILES, "config.py"):
                await client.complete(name, FILES[name] + "shop_limit = $0\n", trigger=INVOKED)
            for line in ("shop_mode = ", "shop_password = ", "shop_"):
                await client.complete("new.py", f"{line}$0\n", trigger=INVOKED)
    return str(client.received)


def use_the_commands(root, service, env):
    model = ("--provider", "deepseek", "--base-url", service.url)
    commands = [
        *(("complete", f"{name}:1:11", *model) for name in PRIVATE_FILES[1:]),
        ("complete", "config.py:3:8", *model),
        ("gate", ".env"),
        ("gate", "config.py"),
        ("probe", "config.py:1:1"),
        ("verify",),
        ("task", "Fix the tests", "--allow-unsandboxed", *model),
    ]
    results = [ai_lsp(*command, cwd=root, env=env) for command in commands]
    claude = DIALECTS["claude"]
    edit = claude.payload("before", root, claude.replace(root / "prices.py", *BROKEN))
    try:
        denial = run_hook("claude", edit, env=env)
    finally:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AI_LSP_HOME", env["AI_LSP_HOME"])
            stop_daemon(root)
    assert "rate_of_tax" in str(denial)
    return str([(result.stdout, result.stderr) for result in results]) + str(denial)


@contextlib.contextmanager
def watching_children():
    """The environments of what our own commands start, by command line."""
    seen, done = {}, threading.Event()

    def watch():
        while not done.wait(0.05):
            for ours in psutil.Process().children():
                with contextlib.suppress(psutil.Error):
                    for child in ours.children(recursive=True):
                        # Until it has loaded its own program, a child is a copy of its parent.
                        command = child.cmdline()
                        if command and command != ours.cmdline():
                            seen[" ".join(command)] = str(child.environ())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()
