from pathlib import PurePosixPath

import pytest

from ai_lsp.domain.secrets import is_secret_file

KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEAAAAA" * 3


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        ".ENV",
        ".env.local",
        "prod.env",
        ".secret",
        ".secrets/db",
        "tls.key",
        "a.pem",
        "id_rsa",
        ".ssh/config",
    ],
)
def test_secret(name):
    assert is_secret_file(PurePosixPath("/project", name))


@pytest.mark.parametrize(
    "name",
    [
        ".env.example",
        ".env.local.sample",
        "env.py",
        "secrets.py",
        "key.ts",
        "id_rsa.pub",
        ".eslintrc",
    ],
)
def test_ordinary(name):
    assert not is_secret_file(PurePosixPath("/project", name))


def test_a_private_key_is_secret_under_any_name_but_a_mention_is_not():
    assert is_secret_file(PurePosixPath("deploy"), KEY)
    assert not is_secret_file(PurePosixPath("pem.py"), f'HEADER = "{KEY.splitlines()[0]}"')
