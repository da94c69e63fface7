"""The gate for edits: probes, a verdict on the change and its dependents, and their wording."""

from ai_lsp.gate.edits.gate import Gate
from ai_lsp.gate.edits.json_form import as_json, probes_as_json
from ai_lsp.gate.edits.wording import describe, describe_probes
from ai_lsp.gate.report import Contract, Criterion, Probes, Report, Stage

__all__ = [
    "Contract",
    "Criterion",
    "Gate",
    "Probes",
    "Report",
    "Stage",
    "as_json",
    "describe",
    "describe_probes",
    "probes_as_json",
]
