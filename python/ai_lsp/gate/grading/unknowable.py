"""Errors that come of what a checker cannot see: absent packages, assets and the host's globals."""

import re

from ai_lsp.domain.findings import Finding
from ai_lsp.gate.grading.packages import absent_distribution, absent_node_packages
from ai_lsp.gate.grading.sources import Sources
from ai_lsp.gate.grading.tables import Claim, Reading
from ai_lsp.lsp.project import Project


def blind_spot(finding: Finding, reading: Reading, project: Project, sources: Sources) -> str:
    """Why the checker cannot know, and how to mend that. Empty if it can."""
    if reading.claim not in (Claim.MISSING_IMPORT, Claim.MISSING_TYPES, Claim.UNDEFINED_NAME):
        return ""
    if sources.is_python:
        return _in_python(reading, project, sources.changed_text)
    return _in_script(finding, reading, project, sources.changed_text)


_STAR_IMPORT = re.compile(r"^from ([\w.]+) import \*", re.MULTILINE)
_ASSET = re.compile(
    r"\.(s?[ac]ss|less|styl|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|mp[34]|webm|wav|wasm|html"
    r"|mdx?|txt|csv|ya?ml|graphql|gql|vue|svelte|astro)$|[?!]|^(virtual|astro|https?):"
)
_ALIAS = re.compile(r"@/|[~$]|src/")
_NODE_MODULE = re.compile(
    r"node:|(assert|buffer|child_process|crypto|events|fs|https?|net|os|path|process|readline"
    r"|stream|url|util|worker_threads|zlib)(/|$)"
)
_HOST_GLOBAL = re.compile(
    r"__\w+|global|process|Buffer|require|module|exports|(set|clear)Immediate|jest|vi|expect|it"
    r"|test|describe|(before|after)(Each|All)?|cy|Cypress|chrome|browser|Deno|Bun|jQuery|\$"
)


def _in_python(reading: Reading, project: Project, text: str) -> str:
    is_import = reading.claim is Claim.MISSING_IMPORT
    for module in [reading.name] if is_import else _STAR_IMPORT.findall(text):
        if name := absent_distribution(module, project):
            return (
                f"`{name}` is declared but not installed. "
                "Install it, or choose the interpreter that has it."
            )
    return ""


def _in_script(finding: Finding, reading: Reading, project: Project, text: str) -> str:
    if reading.claim is Claim.UNDEFINED_NAME and not _HOST_GLOBAL.fullmatch(reading.name):
        return ""
    is_import = reading.claim is Claim.MISSING_IMPORT
    if is_import and _ASSET.search(reading.name):
        return (
            f"`{reading.name}` is an asset. Declare its module in a .d.ts file to have it checked."
        )
    if is_import and not project.is_type_checked and _ALIAS.match(reading.name):
        return (
            f"`{reading.name}` looks like a bundler's alias. List it under `paths` in a jsconfig."
        )
    absent = absent_node_packages(finding.place.path)
    if is_import and not _NODE_MODULE.match(reading.name):
        absent = {name for name in absent if _provides(name, reading.name)}
    elif not project.is_type_checked:
        return "Some packages or globals have no types here. Install their @types packages."
    else:
        absent = {
            name
            for name in absent
            if name.startswith("@types/") or re.search(f"['\"]{re.escape(name)}[/'\"]", text)
        }
    if not absent:
        return ""
    return f"`{min(absent)}` is declared but not installed. Install the project's packages."


def _provides(package: str, module: str) -> bool:
    described = "@" + package[7:].replace("__", "/") if "__" in package else package[7:]
    name = described if package.startswith("@types/") else package
    return module == name or module.startswith(f"{name}/")
