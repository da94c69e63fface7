from ai_lsp.system.backoff import Backoff


def test_pauses_double_up_to_a_limit_and_end_with_a_success():
    backoff, pauses = Backoff(1, 5, clock=lambda: 100.0), []
    for _ in range(5):
        backoff.failed("it died")
        pauses.append(backoff.remaining)
    backoff.succeeded()
    assert [*pauses, backoff.remaining] == [1, 2, 4, 5, 5, 0]
