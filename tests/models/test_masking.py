import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.models.chat import Message
from ai_lsp.models.masking import Mask
from ai_lsp.models.providers import create_chat_model
from ai_lsp.system.closing import closing
from tests.support.asking import chat, infill
from tests.support.model_service import Call, ModelService

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5" * 4
PEM_LINE = "MIIEvQ9+/x" * 6 + "AbC1"
BEGIN, END = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
CREDENTIALS = [
    *((f"use('{start}{RANDOM}')", RANDOM) for start in ("sk-", "ghp_", "AIza", "hf_", "xoxb-")),
    ("# AKIA" + "ABCDEFGH12345678", "ABCDEFGH"),
    ('PASSWORD = "hunter2"', "hunter2"),
    ("db_password: str = 'correct horse'", "horse"),
    ('{"clientSecret": "op\\"ensesame"}', "ensesame"),
    ("const apiKey: string = `hunter2`;", "hunter2"),
    ('config["api_key"] = "hunter2"', "hunter2"),
    ('os.getenv("DB_PASSWORD", "hunter")', "hunter"),
    ('process.env.API_TOKEN ?? "hunter2"', "hunter2"),
    ('SECRET_KEY = "planted-secret-value"', "planted"),
    (f'token := "{RANDOM}"', RANDOM),
    ("  password: hunter2\r\n", "hunter2"),
    ("export DB_PASSWORD=hunter", "hunter"),
    ("postgres://app:p@ss9@db/shop", "ss9"),
    (f"Authorization: Bearer {RANDOM}", RANDOM),
    (f"KEY = '''{BEGIN}\n{PEM_LINE}\nTail9==\n{END}'''", "Tail9"),
    (f'"{BEGIN}\\n{PEM_LINE}\\n{END}"', PEM_LINE),
    (f"a.py:7: {PEM_LINE}", PEM_LINE),
    ('secret = "hunter2-again"\nlogin("hunter2-again")', "hunter2"),
    *(
        (form.replace("@", "Tr0ub4dor3"), "Tr0ub4dor3")
        for form in (
            *("<password>@</password>", '<add key="ApiKey" value="@"/>', '<Map apiKey={"@"} />'),
            *("- name: DB_PASSWORD\n  value: @", '{"name": "API_KEY",\n "value": "@"}'),
            *('get(url, auth=("admin", "@"))', 'smtp.login("me", "@")', 'db.setPassword("@")'),
            *("curl -u admin:@ localhost", "mysql --password @", 'run(["x", "--token", "@"])'),
            *("ENV API_KEY @", '#define WIFI_PASSWORD "@"', "CREATE USER a PASSWORD '@';"),
            *('API_KEY = (\n    "@"\n)', 'SECRET = """\n@\n"""', "password: >-\n  @"),
            *('API_KEY_PROD = "@"', 'API_KEYS = [\n  "a",\n  "@",\n]', 'DB_PW = "@"'),
            *('password: str = Field(default="@")', 'getenv("API_KEY") or "@"', 'dbPass = "@"'),
            *('password = "$@"', 'SECRET_KEY = "a%s9{{@"', r'"{\"password\": \"@\"}"'),
            *("# the password is @", "machine h login me password @"),
        )
    ),
    ('Client("q7Zp2Lm9Xw4Tn8Vb3Kd6")', "q7Zp2Lm9"),
    ("https://" + "ab12" * 8 + "@errors.example/1", "ab12"),
    ("postgres://app:wJal/K7MD@db/shop", "K7MD"),
    (f'aws_secret_access_key = "/{RANDOM[:39].lower()}"', "a1b2"),
    ('"host=db password=letmeinnow"', "letmeinnow"),
    ("password: letmeinnow", "letmeinnow"),
    ('password = "Correct horse battery"', "horse"),
    ('PASSWORD = "PLANTED_SECRET_VALUE"', "PLANTED"),
    ('SERVICE_TOKEN = "plantedvaluehere"', "planted"),
]
ORDINARY = [
    "def testParseUtf8ToBase64String2(scheme: OAuth2PasswordRequestForm):",
    'hash_password(password, "pbkdf2_sha256", "sha256", "utf-8")',
    "supplied = ask()\nlogin(password=supplied)",
    'token = f"retry-number-{count}-of-3"',
    'API_KEY = "OPENAI_API_KEY"',
    "https://localhost:8080/@scope/name",
    "token = lexer.next_token()",
    'token = "identifier"',
    'PASSWORD = "password"',
    'API_KEY = "X-Api-Key"',
    'api_key = os.environ["OPENAI_API_KEY"]',
    "login(password=password, api_key=self.api_key)",
    "def login(password: str, secret: bytes | None = None):",
    '{"password": "Enter your password"}',
    'fields = ("password1", "password2")',
    'dependencies = [("auth", "0002_alter_permission_name")]',
    'url = f"postgres://{user}:{password}@{host}"',
    "password: ${{ secrets.PASSWORD }}",
    f'if line == "{BEGIN}":\n    read_until("{END}")',
    'commit = "' + "0123456789abcdef" * 4 + '"',
]


@pytest.mark.parametrize(("text", "secret"), CREDENTIALS)
def test_a_credential_is_hidden_and_the_lines_stay(text, secret):
    hidden = Mask().hide(text)
    assert secret not in hidden
    assert hidden.count("\n") == text.count("\n")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_stays(text):
    assert Mask().hide(text) == text


@given(st.lists(st.sampled_from([text for text, _ in CREDENTIALS] + ORDINARY) | st.text()))
def test_restoring_undoes_hiding(parts):
    mask, text = Mask(), "\n".join(parts)
    assert mask.restore(mask.hide(text)) == text


@pytest.fixture
def remote():
    with ModelService(["1"]) as service:
        service.hosted = service.settings(provider="deepseek", task_provider="deepseek")
        yield service


async def test_a_window_cannot_cut_a_credential_in_two(remote):
    key = f'secret = "{"Zq7" * 1000}"'
    await infill(remote.hosted, f"{key}; x = $0; {key}", notes=(key,))
    assert "x = " in remote.requests[0].prompt
    assert "Zq7" not in str(remote.requests)


async def test_nothing_is_asked_inside_a_credential(remote):
    assert await infill(remote.hosted, 'password = "hun$0ter2"') == ""
    assert remote.requests == []


async def test_a_suggestion_ends_before_the_line_with_a_placeholder(remote):
    remote.replies = lambda request: f"1\nlogin({request.prompt.split()[2]})\ny = 2"
    assert await infill(remote.hosted, 'password = "hunter2"\nx = ') == "1\n"


async def test_a_chats_edit_gets_the_real_value_and_does_not_leak_it_later(remote):
    line = "password = 'a\"b\\\\c9'"

    def reply(request):
        placeholder = re.search(r"MASKED_\w+", str(request.body))[0]
        return f"Saw {placeholder}.", Call("edit", old=f"password = '{placeholder}'")

    remote.replies, question = reply, Message("user", line)
    async with closing(create_chat_model(remote.hosted)) as model:
        turn = (await model.ask([question])).message
        await model.ask([question, turn, Message("tool", line, answers=turn.calls[0].id)])
    assert json.loads(turn.calls[0].arguments) == {"old": line}
    assert "MASKED" not in turn.text
    assert "\\c9" not in str(remote.requests)


async def test_our_own_keys_are_masked_whatever_they_look_like(remote):
    await chat(remote.hosted, Message("user", f"# {RANDOM}"), {"elsewhere": RANDOM})
    assert RANDOM not in str(remote.requests)


async def test_a_model_on_this_machine_sees_the_text_as_it_is(remote):
    await chat(remote.settings(), Message("user", 'password = "hunter2"'))
    assert "hunter2" in remote.requests[0].prompt
