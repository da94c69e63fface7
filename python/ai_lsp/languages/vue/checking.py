"""How Vue is checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.checking import Read
from ai_lsp.languages.leniency import Table
from ai_lsp.languages.typescript import settings, tsconfig
from ai_lsp.languages.typescript.checking import SUPPRESSIONS
from ai_lsp.languages.typescript.components import (
    ComponentChecking,
    ComponentEvidence,
    ComponentServer,
)
from ai_lsp.lsp.config_files import table_at
from ai_lsp.lsp.install import Package

VUE = Package(Path(__file__).with_name("packages") / "vue", "Vue's language tools")

_SUPPRESSION = re.compile(
    r"(?:/[/*]|<!--|^)[/* \t]*"
    r"((?P<below>@(ts|vue)-(ignore|expect-error)|@vue-skip)"
    r"|(?P<file>@ts-(?i:nocheck)|@skipTemplateCodegen))",
    re.MULTILINE,
)
_INSTANCE = re.compile(r"^\w*(ComponentPublic|CombinedVue)Instance|\$(props)?: ")


@dataclass(frozen=True)
class VueServer(ComponentServer):
    package = VUE
    generator = "nuxt prepare"
    script = Path(__file__).with_name("server.cjs")


class VueEvidence(ComponentEvidence):
    """A template's names are members of the component, to which mixins and plugins add more."""

    def confirms(self, error: Finding) -> bool:
        if not _is_about_instance(error):
            return super().confirms(error)
        is_listed = re.search(rf"""[\[,]\s*["']{re.escape(error.name)}["']""", self.text)
        return not (error.name.startswith("$") or is_listed or self.has(error.name))

    def may_be_written_later(self, error: Finding) -> bool:
        return _is_about_instance(error) or super().may_be_written_later(error)

    async def is_misspelt_member(self, error: Finding) -> bool:
        is_plugins = _is_about_instance(error) and error.name.startswith("$")
        return not is_plugins and await super().is_misspelt_member(error)


def _is_about_instance(error: Finding) -> bool:
    return error.kind is Kind.MISSING_MEMBER and bool(_INSTANCE.search(error.owner))


class VueChecking(ComponentChecking):
    identifier = "vue"
    server_type = VueServer
    packages = (VUE,)
    evidence_type = VueEvidence
    suppressions = replace(SUPPRESSIONS, pattern=_SUPPRESSION, clues=("@ts-", "@vue-", "@skip"))
    faulty_sample = ("AiLspDoctor.vue", '<script setup lang="ts">\nundefinedName;\n</script>\n')

    def is_settings_file(self, path: Path, text: str) -> bool:
        return tsconfig.is_config(path, text)

    def settings_in_force(self, path: Path, root: Path, read: Read) -> Table:
        return table_at(settings.in_force(path, root, read), "vueCompilerOptions")

    def loosened(self, old: Table | None, new: Table | None) -> Iterator[str]:
        was, now = old or {}, new or {}
        if now.get("skipTemplateCodegen") and not was.get("skipTemplateCodegen"):
            yield "`skipTemplateCodegen` is turned on."
        for name, value in was.items():
            if value and name.startswith(("strict", "check")) and not now.get(name):
                yield f"`{name}` is turned off."


CHECKING = VueChecking()
