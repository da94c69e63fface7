"""Files whose contents must never reach a prompt, an output or a log."""

import re
from pathlib import PurePath

_SECRET_NAME = re.compile(
    r"""
      \.env([.\-_].*)? | \.envrc | \.secrets?(\..*)? | [._]netrc | \.pgpass | \.pypirc | \.npmrc
    | \.git-credentials | id_(rsa|dsa|ecdsa|ed25519)(_[^.]*)?
    | .*\.(env|secret|pem|key|p8|p12|pfx|ppk|jks|keystore)
    """,
    re.VERBOSE,
)
_SECRET_FOLDERS = frozenset({".secret", ".secrets", ".ssh", ".gnupg", ".aws"})
_TEMPLATE_MARKS = frozenset({"example", "sample", "template", "tpl", "dist"})
# A header alone is a mention, as in a PEM parser; a key has its body on the lines below.
_PRIVATE_KEY = re.compile(
    r"^-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----\s+([\w-]+: .*\s+)*[A-Za-z0-9+/]{20}"
)
# As in a cloud's file for a service account.
_KEY_IN_JSON = re.compile(r'\{[^{}]*?"-----BEGIN [A-Z ]*PRIVATE KEY-----\\n[A-Za-z0-9+/]{20}')


def is_secret_file(path: PurePath, text: str = "") -> bool:
    """Whether the file is secret by its name, or is a private key under any name."""
    head = text[:1000].lstrip()
    if _PRIVATE_KEY.match(head) or _KEY_IN_JSON.match(head):
        return True
    name = path.name.lower()
    if _TEMPLATE_MARKS.intersection(re.split(r"[.\-_]", name)):
        return False
    folders = (part.lower() for part in path.parent.parts)
    return bool(_SECRET_NAME.fullmatch(name)) or not _SECRET_FOLDERS.isdisjoint(folders)
