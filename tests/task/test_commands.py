import os
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_lsp.task.commands import RefusedCommand, parse_command
from tests.support.projects import write_files

REFUSED = {
    "one call for each": ["a && b", "a&&b", "a || b", "a; b", "a\nb", "a \\\n b", "a\r\nb"],
    "narrow its output": ["pytest | tail", "a |& b"],
    "background": ["npm start &"],
    "own flag": ["a > f", "a >> f", "a 2>&1", "a &> f"],
    "as an argument": ["a < f"],
    "heredoc": ["python <<EOF\nprint()\nEOF", "a <<< b"],
    "inner command": ["a $(b)", 'a "$(b)"', "a `b`", 'a "`b`"', "diff <(a) b"],
    "Use a path instead": ["cd src", "cd src && pytest", "pushd src"],
    "config file": ["A=1 pytest", "A='a b' c", "A+=1 b", "env A=1 b", "export A=1"],
    "Call the program itself": [
        *("sh -c a", "/bin/bash -lc a", "bash -o pipefail -ec a", "'sh' '-c' a", "time a"),
        *("env sh -c a", "/usr/bin/env -i zsh -c a", "env -S 'sh -c a'", "timeout 5 dash -c a"),
        *("cmd.exe /C a", "pwsh -Command a", "npx -c a", "! a", "for a in b"),
    ],
    "Globs": ["ls *.py", "ls a?", "pytest a.py::b[1]"],
    "`~`": ["ls ~", "ls ~/a", "a b=~/c"],
    "Write the value out": ["a $B", "a ${B}", 'a "$B"', "a $'b'", 'a "$1"'],
    "Braces": ["ls {a,b}", "ls a{1..3}"],
    "comment": ["a # b"],
    "Parentheses": ["(a)", "python -c print(1)"],
    "never closed": ["a 'b", 'a "b'],
    "backslash": ["pytest tests\\test_a.py", "a \\"],
    "already active": ["source .venv/bin/activate"],
    "empty": ["", " \n"],
    "too long": ["a" * 30_000],
    "no program can take": ["a \0", "a \ud800"],
}


@pytest.mark.parametrize("advice", REFUSED)
def test_each_refusal_says_what_to_do_instead(advice):
    for command in REFUSED[advice]:
        with pytest.raises(RefusedCommand, match=advice):
            parse_command(command)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ('pytest -k "a or b"', ["-k", "a or b"]),
        ('python -c "print(1 > 0)"', ["-c", "print(1 > 0)"]),
        ('python -c "import a; a.b()\nprint()"', ["-c", "import a; a.b()\nprint()"]),
        ('grep "a|b" f', ["a|b", "f"]),
        ('grep "a$" "b$|c" \'$D\' "\\$E"', ["a$", "b$|c", "$D", "$E"]),
        ("grep sh -c cd", ["sh", "-c", "cd"]),
        ("find . -exec a {} \\;", [".", "-exec", "a", "{}", ";"]),
        ("make A=1 b~1 c#d ''", ["A=1", "b~1", "c#d", ""]),
        ("\n ls\tcafé \r\n", ["café"]),
    ],
)
def test_quoting_is_respected(command, arguments):
    assert parse_command(command)[1:] == arguments


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=4))
def test_any_arguments_can_be_written(arguments):
    assert parse_command(shlex.join(["show", *arguments])) == ["show", *arguments]


SIGNS = [*"ab1é \t\n\r'\"\\$`~*?[]{},.=:#!&|;<>()-+@%^/", "..", "a=", "\\\n", "HOME"]
text = st.lists(st.sampled_from(SIGNS), max_size=4).map("".join)
piece = st.one_of(
    st.sampled_from(SIGNS),
    st.sampled_from([*" ab{},=:~", ".."]),
    text.map("'{}'".format),
    text.map('"{}"'.format),
    st.sampled_from(SIGNS).map("\\{}".format),
)


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is the oracle")
def test_what_is_accepted_has_the_arguments_that_bash_gives_it(tmp_path):
    write_files(tmp_path, {"a": "", "b": "", "ab": ""})  # For globs to match.
    compared = []

    @settings(max_examples=1500)
    @given(st.lists(piece, min_size=1, max_size=6).map("".join))
    def compare(arguments):
        try:
            words = parse_command(command := f"show {arguments}")
        except RefusedCommand:
            return
        # For bash, the CR of a last line end would be part of a word.
        if "\r" not in command[len(command.rstrip()) :]:
            script = f"show() {{ printf '%s\\0' show \"$@\"; }}; PATH=; set -r\n{command}"
            bash = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True)
            assert (os.fsdecode(bash.stdout).split("\0")[:-1], bash.stderr) == (words, b"")
            compared.append(command)

    compare()
    assert len(compared) > 300
