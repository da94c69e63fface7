"""How each family of models wants to be asked for the text between a prefix and a suffix."""

import re
from dataclasses import dataclass
from string import Formatter

from ai_lsp.languages.registry import syntax_for


@dataclass(frozen=True)
class Template:
    """`model_names` is a pattern; `layout` alternates markers with `{prefix}` and `{suffix}`."""

    model_names: str
    layout: str
    stops: tuple[str, ...]

    @property
    def parts(self) -> list[tuple[str, str | None]]:
        """Each marker, with the name of the text that follows it."""
        return [(marker, field) for marker, field, _, _ in Formatter().parse(self.layout)]

    def suits(self, model: str) -> bool:
        return bool(re.search(self.model_names, model, re.IGNORECASE))


_PIPED = "<|fim_prefix|>{prefix}<|fim_suffix|>{suffix}<|fim_middle|>"

TEMPLATES = (
    Template("qwen.*coder", _PIPED, ("<|endoftext|>", "<|fim_pad|>", "<|file_sep|>", "<|im_end|>")),
    Template("codegemma", _PIPED, ("<|file_separator|>", "<|fim_prefix|>", "<end_of_turn>")),
    Template("granite-?4", _PIPED, ("<|end_of_text|>",)),
    Template(
        "starcoder|stable-?code|granite.*code|granite-?3.3",
        "<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>",
        ("<file_sep>", "<|endoftext|>", "<|end_of_text|>"),
    ),
    Template("mellum", "<fim_suffix>{suffix}<fim_prefix>{prefix}<fim_middle>", ("<|endoftext|>",)),
    Template(
        "deepseek-?coder",
        "<｜fim▁begin｜>{prefix}<｜fim▁hole｜>{suffix}<｜fim▁end｜>",
        ("<｜end▁of▁sentence｜>", "<|EOT|>"),
    ),
    Template("code-?llama", "<PRE> {prefix} <SUF>{suffix} <MID>", ("<EOT>",)),
    Template("codestral", "[SUFFIX]{suffix}[PREFIX]{prefix}", ("[PREFIX]", "[SUFFIX]", "</s>")),
    Template(
        "seed-?coder",
        "<[fim-suffix]>{suffix}<[fim-prefix]>{prefix}<[fim-middle]>",
        ("<[end▁of▁sentence]>",),
    ),
)


def template_for(model: str) -> Template | None:
    return next((template for template in TEMPLATES if template.suits(model)), None)


def heading(name: str, language: str) -> str:
    """A comment with the file's name, which tells the language where the code is too short to."""
    return comment(name, language) or "\n"


def comment(text: str, language: str) -> str:
    """One whole line, or nothing where the language's comments are unknown."""
    mark = syntax_for(language).comment_mark
    return f"{mark} {''.join(filter(str.isprintable, text))}\n" if mark else ""
