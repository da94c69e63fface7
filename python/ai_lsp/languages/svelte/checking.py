"""How Svelte is checked."""

import re
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.typescript.components import (
    ComponentChecking,
    ComponentEvidence,
    ComponentServer,
)
from ai_lsp.lsp.install import Package

SVELTE = Package(Path(__file__).with_name("packages") / "svelte", "Svelte's language tools")

_PARSER_CODES = re.compile(r"parse|expected|unclosed|unterminated|closing|continuation|^$")
_ROUTE_SCRIPT = re.compile(r"\+(page|layout)(\.server)?(?=\.[jt]s$)")
_SYNC = "SvelteKit's generated types are behind the code. Run `svelte-kit sync`."


@dataclass(frozen=True)
class SvelteServer(ComponentServer):
    package = SVELTE
    generator = "svelte-kit sync"
    script = Path(__file__).with_name("server.cjs")

    def is_syntax(self, finding: Finding) -> bool:
        return bool(_PARSER_CODES.search(finding.code))


class SvelteEvidence(ComponentEvidence):
    """SvelteKit writes a project's routes and variables down as types, when it is next run."""

    def missing_dependency(self, error: Finding) -> str:
        is_generated = (error.owner or error.name).startswith("$env/static/")
        if is_generated or (self._is_about_types(error) and self._has_outdated_types()):
            return _SYNC
        return super().missing_dependency(error)

    def _is_about_types(self, error: Finding) -> bool:
        if error.kind is Kind.MISSING_IMPORT:
            return "$types" in error.name
        return error.kind in (Kind.MISSING_MEMBER, Kind.MISSING_TYPES, Kind.MISMATCH)

    def _has_outdated_types(self) -> bool:
        """Whether the file's route is new to SvelteKit, or has gained a script since."""
        root, route = self.project.root, self.path.parent
        if not self.path.name.startswith("+") or not route.is_relative_to(root):
            return False
        generated = root / ".svelte-kit/types" / route.relative_to(root) / "$types.d.ts"
        types = self.trial.files.text(generated)
        names = (path.name for path in self.trial.source_files() if path.parent == route)
        scripts = (found[0] for name in names if (found := _ROUTE_SCRIPT.match(name)))
        return not types or any(f"{script}.js" not in types for script in scripts)


class SvelteChecking(ComponentChecking):
    identifier = "svelte"
    server_type = SvelteServer
    packages = (SVELTE,)
    evidence_type = SvelteEvidence
    faulty_sample = ("AiLspDoctor.svelte", '<script lang="ts">\nundefinedName;\n</script>\n')


CHECKING = SvelteChecking()
