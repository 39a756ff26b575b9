from issuesmith.jobs import JobResult
from issuesmith.queue.history import MAX_HISTORY_ENTRIES, JobHistoryEntry, Total
from tests.support.jobs import make_job


async def test_trimmed_entries_remain_in_counters(store):
    for number in range(MAX_HISTORY_ENTRIES + 2):
        await store.history.record(
            JobHistoryEntry.from_job(make_job(number=number), JobResult.done("posted", ""), 0.5)
        )
    recent = await store.history.list_recent(10_000)
    assert (len(recent), recent[0].place) == (MAX_HISTORY_ENTRIES, "acme/widget#501")
    assert await store.history.get_totals() == [
        Total(kind="issue_opened", status="done", count=502, seconds=251)
    ]
    hourly_counts = await store.history.get_hourly_counts()
    assert len(hourly_counts) == 24
    assert sum(counts.get("done", 0) for counts in hourly_counts.values()) == 502
