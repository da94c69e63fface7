"""Turns a command line into arguments, for running without a shell.

What is accepted has exactly the arguments that bash would give it. Whatever only a shell could
do is refused, with advice on how to do without.
"""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from ai_lsp.domain.errors import AiLspError
from ai_lsp.languages.toolchain import gathered

MAX_COMMAND_LENGTH = 20_000


class RefusedCommand(AiLspError):  # noqa: N818 - a refusal is an answer, not a fault.
    """A command that may not run. The message tells the model what to do instead."""


_SPLIT = "Make one call for each command, and read its result before the next."
_SUBSTITUTE = "Run the inner command first, then write its result into the next call."
_VARIABLE = "is not expanded. Write the value out; for a literal `$`, use single quotes."
_INLINE = "Environment variables cannot be set. Use a flag or a config file instead."
_CD = "`cd` needs a shell. Use a path instead, or give the call a `folder`."
_SHELL = "Commands run without a shell, so `{}` is refused. Call the program itself."

# What means something to a shell outside quotes. The first match decides.
_SYNTAX = {
    r"&&": f"`&&` needs a shell. {_SPLIT}",
    r"\|\|": f"`||` needs a shell. {_SPLIT}",
    r"\|": "`|` needs a shell. Run the first command alone, and narrow its output with a flag.",
    r";": f"`;` needs a shell. {_SPLIT}",
    r"<<": "A heredoc (`<<`) needs a shell. Write the text to a file, then pass its path.",
    r"[<>]\(": f"Process substitution needs a shell. {_SUBSTITUTE}",
    r"&?>": (
        "`>` needs a shell. You get both output and errors anyway; "
        "to save them, use the program's own flag."
    ),
    r"<": "`<` needs a shell. Pass the file's path as an argument.",
    r"&": "`&` needs a shell, and nothing may stay in the background. Run the command without it.",
    r"\$\(": f"`$(...)` needs a shell. {_SUBSTITUTE}",
    r"`": f"Backticks need a shell. {_SUBSTITUTE}",
    r"\$": f"`$` {_VARIABLE}",
    r"[()]": "Parentheses need a shell. If they belong to an argument, put it in quotes.",
    r"[*?\[]": (
        "Globs (`*`, `?`, `[`) are not expanded. Name the files or their folder, "
        "or put the argument in quotes if the program reads it itself."
    ),
    r"\\?[\r\n]": f"Several lines need a shell. {_SPLIT}",
    r"\\\w": "A backslash outside quotes would be lost. Write paths with `/`, or use quotes.",
    r"\\\Z": "The command ends in a backslash. Remove it.",
    r"['\"]": "A quote is never closed. Close it, or put it inside the other kind of quotes.",
}
# Matched against a word whose quoted parts are masked.
_EXPANSIONS = {
    r"^#": "`#` starts a shell comment. Leave the comment out, or put the argument in quotes.",
    r"(^|[=:])~": "`~` is not expanded. Use a path relative to the project's root.",
    r"\{.*(,|\.\.).*\}": "Braces are not expanded. Write each argument out, or use quotes.",
}
_PIECE = re.compile(
    r"""'(?P<single>[^']*)' | "(?P<double>(?:[^"\\]|\\.)*)" | \\(?P<escaped>[^\w\r\n])
    | (?P<plain>[^ \t\r\n&|;<>$`()*?\[\\'"]+)""",
    re.VERBOSE | re.DOTALL,
)
_LIVE_IN_DOUBLE_QUOTES = re.compile(r"\\.|(`|\$\()|(\$(?:[\w{\[@*#?$!-]|\\\n))", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

_BUILTINS = {
    **dict.fromkeys(("cd", "chdir", "pushd", "popd"), _CD),
    **dict.fromkeys(("export", "set", "unset", "declare"), _INLINE),
    **dict.fromkeys(
        ("source", "."), "Nothing can be sourced. The project's environment is already active."
    ),
    **{
        word: _SHELL.format(word)
        for words in (
            "! { } ]] if then elif else fi for in do done while until case esac select function",
            "time coproc eval exec command builtin alias",
        )
        for word in words.split()
    },
}
_POSIX_SHELL = re.compile(r"(ba|da|z|k|mk|a|c|tc|fi)?sh")
_SCRIPT_FLAGS = {
    "cmd": r"(?i)/[ck].*",
    "powershell": r"(?i)-(c|e).*",
    "pwsh": r"(?i)-(c|e).*",
}
_LAUNCHERS = gathered(lambda each: each.launchers)
_WRAPPERS = ("env", "timeout", "nice", "nohup", "setsid", "stdbuf", "xargs", "sudo", "busybox")


def parse_command(text: str) -> list[str]:
    if len(text) > MAX_COMMAND_LENGTH:
        raise RefusedCommand("The command is too long. Write a file, then pass its path.")
    if re.search("[\0\ud800-\udfff]", text):
        raise RefusedCommand("The command holds a character that no program can take. Remove it.")
    words = _words(text.lstrip(" \t\r\n"))
    if not words:
        raise RefusedCommand("The command is empty. Name a program and its arguments.")
    if _ASSIGNMENT.match(words[0]):
        raise RefusedCommand(_INLINE)
    if advice := _BUILTINS.get(words[0]):
        raise RefusedCommand(advice)
    _refuse_shells(words)
    return words


def program_name(word: str) -> str:
    """The bare name of a program: `/bin/sh` and `SH.EXE` are both `sh`."""
    return re.sub(r"\.(exe|cmd|bat)$", "", PureWindowsPath(word).name.lower())


def _words(text: str) -> list[str]:
    words: list[str] = []
    position = 0
    while text[position:].strip(" \t\r\n"):
        word, masked, start = "", "", position
        while piece := _PIECE.match(text, position):
            word += _value(piece)
            masked += piece["plain"] or "_"
            position = piece.end()
        if position == start:
            if not words or words[0] not in _BUILTINS:
                raise RefusedCommand(_advice_at(text, position))
            break  # In `cd x && y`, the first fault is the one to mend.
        for pattern, advice in _EXPANSIONS.items():
            if re.search(pattern, masked):
                raise RefusedCommand(advice)
        words.append(word)
        while text[position : position + 1] in (" ", "\t"):
            position += 1
    return words


def _advice_at(text: str, position: int) -> str:
    return next(advice for sign, advice in _SYNTAX.items() if re.match(sign, text[position:]))


def _value(piece: re.Match[str]) -> str:
    if (quoted := piece["double"]) is None:
        return piece["single"] or piece["escaped"] or piece["plain"] or ""
    for live in _LIVE_IN_DOUBLE_QUOTES.finditer(quoted):
        if live[1]:
            raise RefusedCommand(f"{_advice_at(live[1], 0)} For literal text, use single quotes.")
        if live[2]:
            raise RefusedCommand(f"`$` in double quotes {_VARIABLE}")
    return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", quoted)


def _refuse_shells(words: Sequence[str]) -> None:
    first = program_name(words[0])
    for index, word in enumerate(words if first in (*_WRAPPERS, *_LAUNCHERS) else words[:1]):
        name = program_name(word)
        flag = r"-[A-Za-z]*c[A-Za-z]*|--command.*" if _POSIX_SHELL.fullmatch(name) else None
        flag = _SCRIPT_FLAGS.get(name, flag)
        if flag and any(re.fullmatch(flag, later) for later in words[index + 1 :]):
            raise RefusedCommand(_SHELL.format(f"{name} -c"))
    if first in _LAUNCHERS and words[1:] and re.fullmatch(r"-c|--call(=.*)?", words[1]):
        raise RefusedCommand(_SHELL.format(f"{first} -c"))
    if first == "env":
        sets_variable = any(_ASSIGNMENT.match(word) for word in words[1:])
        raise RefusedCommand(_INLINE if sets_variable else _SHELL.format("env"))
