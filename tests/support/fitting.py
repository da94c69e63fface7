"""Fitting as the pipeline calls it, without the check that follows."""

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.completion.fitting import fit


def extent_at(context):
    return CursorWindowIntentAgent().analyze(context).extent


def fitted(context, reply, **options):
    constraints = SuffixConstraintAgent().analyze(context)
    return fit(context, reply, extent_at(context), constraints, **options)
