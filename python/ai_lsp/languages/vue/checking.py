"""How Vue is checked."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.languages.typescript.checking import SUPPRESSIONS
from ai_lsp.languages.typescript.components import ComponentChecking, ComponentServer
from ai_lsp.lsp.install import Package

VUE = Package(Path(__file__).with_name("packages") / "vue", "Vue's language tools")

_SUPPRESSION = re.compile(
    r"(?:/[/*]|<!--|^)[/* \t]*"
    r"((?P<below>@(ts|vue)-(ignore|expect-error)|@vue-skip)"
    r"|(?P<file>@ts-(?i:nocheck)|@skipTemplateCodegen))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class VueServer(ComponentServer):
    package = VUE
    script = Path(__file__).with_name("server.cjs")


class VueChecking(ComponentChecking):
    identifier = "vue"
    server_type = VueServer
    packages = (VUE,)
    suppressions = replace(SUPPRESSIONS, pattern=_SUPPRESSION, clues=("@ts-", "@vue-", "@skip"))
    faulty_sample = ("AiLspDoctor.vue", '<script setup lang="ts">\nundefinedName;\n</script>\n')


CHECKING = VueChecking()
