"""IPython's additions to Python, put into plain Python so that every line keeps its place."""

import re
from dataclasses import replace

from ai_lsp.domain.findings import Confidence, Finding, Kind
from ai_lsp.domain.notebooks import CELL_MARK, is_notebook, notebook_behind
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.lexing import open_at_end

# What IPython defines without being asked.
NAMES = "from IPython import get_ipython\nfrom IPython.display import display\n\n"

_ANY_VALUE = "eval(input())"
_FOREIGN_CELL = re.compile(r"\s*%%(?!time|capture|prun)")
_INDENTED_CELL = re.compile(r"\n*[ \t]+[^\s#]")  # IPython runs it all the same.
_MAGIC = re.compile(
    r"""^(?P<margin>[ \t]*)(?:
        (?P<timed>%time(?:it)?[ ]+(?:-[nrp][ ]?\d+[ ]+)*)(?=[^\s!%-])
      | %%capture[ ]+(?:--\S+[ ]+)*(?P<captured>\w+).*
      | (?:
            (?P<assignment>[\w.]+(?:[ ]*,[ ]*\w+)*[ ]*=[ ]*)[%!] | %{1,2}(?=[a-zA-Z]) | [!?](?!=)
          | [\w.*]+\?{1,2}[ \t]*$
          | (?:pip|conda|cd|ls|cat|mkdir|run|load_ext|matplotlib)[ ]+(?![ ]|(?:in|is|if|and|or)\b)
            (?=[\w~/]|\.\W|-\w) | (?:ls|pwd)$
        )(?:.*\\\n)*.*
    )""",
    re.MULTILINE | re.VERBOSE,
)
_HISTORY = re.compile(r"In|Out|_{1,3}|_i{1,3}|_i?\d+|_[iod]h")
_BRINGS_NAMES = re.compile(r"^\s*%%?(run|store|pylab|load|cython|R|sql|bigquery)\b", re.MULTILINE)
_BRINGS_MODULES = re.compile(r"\b(pip3?|conda|mamba|uv) .*(install|add) |%cd |%%(write)?file ")
_ONLY_IN_SCRIPT = re.compile(r"__future__.* must be at the|syntax was added in Python")
_OUTSIDE_COROUTINE = ("outside of an asynchronous function", "async function")
_FUNCTIONS = ("function_definition", "lambda")


def script_as_python(script: str) -> str:
    """A saved notebook's script, as a checker can read it."""
    head, *cells = map(cell_as_python, script.split(CELL_MARK))
    marks = ["if 1:\n" if _INDENTED_CELL.match(cell) else CELL_MARK for cell in cells]
    if CELL_MARK in marks:
        marks[marks.index(CELL_MARK)] = "; ".join(NAMES.strip().split("\n")) + "\n"
    return head + "".join(mark + cell for mark, cell in zip(marks, cells, strict=True))


def cell_as_python(cell: str) -> str:
    return "\n" * cell.count("\n") if _FOREIGN_CELL.match(cell) else without_magics(cell)


def without_magics(code: str) -> str:
    return _MAGIC.sub(_as_statement, code)


def as_in_kernel(finding: Finding, text: str) -> Finding | None:
    """None if a notebook has the finding only because it is checked as a plain script.

    The kernel brings IPython, may be a newer Python, and compiles each cell as a coroutine.
    """
    if not (is_notebook(finding.place.path) or notebook_behind(finding.place.path)):
        return finding
    if finding.kind is Kind.MISSING_IMPORT:
        is_excused = finding.name.partition(".")[0] == "IPython"
        return None if is_excused else _doubted_if(_BRINGS_MODULES.search(text), finding)
    if finding.kind is Kind.UNDEFINED_NAME:
        is_excused = bool(_HISTORY.fullmatch(finding.name))
        return None if is_excused else _doubted_if(_BRINGS_NAMES.search(text), finding)
    if _ONLY_IN_SCRIPT.search(finding.message):
        return None
    is_asynchronous = any(words in finding.message for words in _OUTSIDE_COROUTINE)
    if is_asynchronous and (tree := syntax_for("python").parse(text)):
        nodes = tree.path_to(finding.place.start + 1)
        return finding if any(node.type in _FUNCTIONS for node in nodes) else None
    return finding


def _doubted_if(magic: re.Match[str] | None, finding: Finding) -> Finding:
    return replace(finding, confidence=Confidence.DOUBTFUL) if magic else finding


def _as_statement(magic: re.Match[str]) -> str:
    """`files = !ls` must still define `files`, and `%time f(x)` still call `f`."""
    if open_at_end(magic.string, syntax_for("python").lexicon, magic.start()):
        return magic[0]
    if magic["timed"]:
        statement = "0;".ljust(len(magic["timed"]))
    elif magic["captured"]:
        statement = f"{magic['captured']} = {_ANY_VALUE}"
    else:
        statement = magic["assignment"] + _ANY_VALUE if magic["assignment"] else "pass"
    return magic["margin"] + statement + "\n" * magic[0].count("\n")
