"""What to ask next when the model's first text is held, improbable, or one of too few."""

from heapq import nlargest

from ai_lsp.checkers import Checkers
from ai_lsp.completion.likelihood import forks, head, probability, text_of
from ai_lsp.completion.readings import Reading, Steering
from ai_lsp.completion.repair import UnknownName
from ai_lsp.domain.completion import CompletionContext, Judged, Silence

_MOST_CHOICES = 400


async def guided(
    context: CompletionContext, first: Reading, outcome: Judged | Silence, checkers: Checkers
) -> Steering | None:
    """Goes back to the dot before an invented member, where only real ones are allowed."""
    if isinstance(outcome, Silence):
        return None
    name = UnknownName.in_hold(context, outcome)
    if not (name and name.is_member and first.text.startswith(outcome.suggestion.text[: name.end])):
        return None
    members = await name.real_names(context, outcome.suggestion, checkers)
    choices = tuple(sorted(member[len(name.typed) :] for member in members[:_MOST_CHOICES]))
    return Steering(lead=head(first.pieces, name.start), choices=choices) if choices else None


def rivals(
    context: CompletionContext, first: Reading, outcome: Judged | Silence, count: int, floor: float
) -> list[Steering]:
    """The likeliest places where the model nearly wrote something else, up to the first fault."""
    pieces = first.first_line
    if isinstance(outcome, Judged) and (faults := outcome.verdict.findings):
        end = faults[0].place.end - context.offset
        pieces = head(pieces, end) if end > 0 and not faults[0].is_syntax else pieces
    chances = {lead: probability(lead) or 0.0 for lead in forks(pieces) if text_of(lead).strip()}
    best = nlargest(count, chances, key=chances.__getitem__)
    return [Steering(lead=lead) for lead in best if chances[lead] >= floor]
