"""What holds whatever the file is and whatever the model says."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.completion.fitting import fit, has_enough, shortened
from ai_lsp.completion.fitting.stages import LONGEST_SUGGESTION
from ai_lsp.domain.completion import CompletionContext, Silence
from ai_lsp.domain.intent import Extent
from tests.support.cursors import DIALECTS

PIECES = [
    *"()[]{}<>\"'`/\\#;,:.=@ \t\n😀é",
    *["\n", "\n    ", "\n\n", "\r\n", "    ", '"""', "${", 'f"', "/*", "*/", "//", "<a>", "</a>"],
    *["```", "```py\n", "<think>", "</think>", "<|im_end|>", "Here is the code:\n", "\ud83d"],
    *["x", "name", "f(x)", "return ", "if x:", "except:", "def f(", "case 1:", "x = 1;", "0, "],
]
code = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@st.composite
def situations(draw):
    before, after = draw(code), draw(code)
    if draw(st.booleans()):
        opener, closer = draw(st.sampled_from([("f(", ")"), ("f(() => {", "});"), ("[", "]")]))
        before, after = before + opener, f"{closer}\n{after}"
    language = draw(st.sampled_from(["python", "typescriptreact"]) | st.sampled_from([*DIALECTS]))
    echo_before = before[draw(st.integers(0, len(before))) :]
    echo_after = after[: draw(st.integers(0, len(after)))]
    middle = draw(code | st.text(max_size=20)) * draw(st.sampled_from([1, 1, 1, 6]))
    context = CompletionContext.between(before, after, language)
    extent = draw(st.sampled_from([Extent.LINE, Extent.BLOCK]))
    return context, echo_before + middle + echo_after, extent


def occurs_in_order(part, whole):
    remaining = iter(whole)
    return all(character in remaining for character in part)


@settings(max_examples=1500)
@given(situations(), st.booleans())
def test_a_suggestion_loses_nothing_typed_and_can_be_drawn(situation, cut_short):
    context, reply, extent = situation
    constraints = SuffixConstraintAgent().analyze(context)

    has_enough(context, reply, extent)
    outcome = fit(context, reply, extent, constraints, cut_short=cut_short)

    if isinstance(outcome, Silence):
        assert outcome.reason
        return
    accepted = outcome.applied_to(context)
    assert accepted.startswith(context.before)
    assert accepted.endswith(context.below)
    assert occurs_in_order(context.text, accepted)
    assert len(context.text) < len(accepted)
    assert 0 <= outcome.replaces <= len(context.suffix)
    assert occurs_in_order(context.suffix[: outcome.replaces], outcome.text)
    assert len(outcome.text) <= LONGEST_SUGGESTION
    assert "\r" not in outcome.text
    assert outcome.text.encode()
    if constraints.forbidden_newlines and "\n" in outcome.text:
        assert not context.suffix.strip("()]};,: \t")
    if lines := shortened(context, outcome, context.offset + len(outcome.text)):
        assert lines.text.strip()
        assert context.suffix.strip() or outcome.text.startswith(lines.text)
        assert occurs_in_order(context.text, lines.applied_to(context))
