import pytest

from issuesmith.github.errors import Forbidden, NotFound, PermanentError, TransientError
from issuesmith.queue.outbox import JobRecord
from issuesmith_workers.failures import RetryDecision, get_retry_decision


def test_transient_error_is_retried_for_three_days_then_dead_lettered():
    fields = {"id": "1", "message": "", "state": "running", "queue": "quick", "accepted": 0}
    ending = RetryDecision(JobRecord(**fields, strikes=0, outages=0, reason=""))
    delays = []
    while isinstance(
        ending := get_retry_decision(ending.entry, TransientError("502"), lease_seconds=30),
        RetryDecision,
    ):
        delays.append(ending.delay)
    assert delays[:3] == [10, 20, 40]
    assert 3 <= sum(delays) / 86400 < 4
    assert ending.status == "set_aside"


@pytest.mark.parametrize("error_type", [PermanentError, Forbidden, NotFound])
def test_unrecognized_refusal_is_dead_lettered(error_type):
    fields = {"id": "1", "message": "", "state": "running", "queue": "quick", "accepted": 0}
    entry = JobRecord(**fields, strikes=0, outages=0, reason="")
    assert get_retry_decision(entry, error_type("refused"), lease_seconds=30).status == "set_aside"
