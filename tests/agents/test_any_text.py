"""What holds for all three agents, whatever the text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.intent import Extent
from tests.support.cursors import DIALECTS

FRAGMENTS = [
    *"()[]{}<>\"'`#:;,.=?\\/\t\n\r 🎉幅\ud800\0",
    *("def f(", "class A", "import ", "from a ", "use ", "function ", "=>", '"""', "/*", "${"),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)
languages = st.sampled_from([*DIALECTS, "unknown"])


@settings(max_examples=400)
@given(texts, texts, languages)
def test_reports_are_well_formed_and_repeatable(prefix, suffix, language):
    context = CompletionContext(prefix, suffix, language=language)
    agents = (SuffixConstraintAgent(), CursorWindowIntentAgent(), PrefixSemanticAgent())
    constraints, intent, semantics = reports = [agent.analyze(context) for agent in agents]

    assert reports == [agent.analyze(context) for agent in agents]
    assert all(each in suffix for each in constraints.must_close + constraints.must_not_repeat)
    assert intent.reason.endswith(".")
    starts = [scope.start for scope in semantics.scopes]
    assert starts == sorted(starts)
    assert all(start == 0 or prefix[start - 1] == "\n" for start in starts)


@given(texts, st.sampled_from(["", ")", '"', " + 1", ", b]"]), languages)
def test_a_cursor_with_no_word_to_its_right_is_never_silenced(prefix, suffix, language):
    context = CompletionContext(prefix, suffix, language=language)
    assert CursorWindowIntentAgent().analyze(context).extent is not Extent.NOTHING
