"""Webhook to comment on a warm worker, one issue at a time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from benchmarks.speed.pipeline_app import App
from benchmarks.speed.schema import Measurement
from issuesmith.errors import IssuesmithError
from issuesmith_training.summary.reports import ReportRow


@dataclass(frozen=True)
class RoundTrip:
    model_seconds: float
    other_seconds: float
    paid_calls: int
    revalidated: bool


def measure_latency(app: App, rows: Sequence[ReportRow]) -> list[Measurement]:
    """All in one repository. The first issue fetches its token and settings, and is not counted."""
    rows = [replace(row, repo=rows[0].repo) for row in rows]
    app.install(rows)
    trips = list(filter(None, [_time_round_trip(app, row) for row in rows][1:]))
    if not trips:
        raise IssuesmithError("none of the lone issues got a comment; raise --scale")
    extra = [trip.other_seconds * 1000 for trip in trips]
    calls, revalidated = max(t.paid_calls for t in trips), sum(t.revalidated for t in trips)
    return [
        Measurement(
            f"Webhook to comment on a warm worker, median of {len(trips)}",
            f"{median(t.model_seconds + t.other_seconds for t in trips):.2f} s",
            f"the title model's time: {median(t.model_seconds for t in trips):.2f} s",
            f"{median(extra):.0f} ms more ({max(extra):.0f} at most)",
        ),
        Measurement(
            "API calls for that comment that are not 304s",
            f"{calls} at most",
            result=f"settings revalidated on {revalidated} of {len(trips)} jobs",
        ),
    ]


def _time_round_trip(app: App, row: ReportRow) -> RoundTrip | None:
    """None if the App had nothing to say."""
    calls_before, batches_before = len(app.github.calls), len(app.get_batches())
    opened = time.time()
    issue = app.open_issue(row)
    app.sandbox.wait_until_idle()
    if not issue.comments:
        return None
    # The check for missed deliveries runs by the clock, and belongs to no issue.
    calls = [c for c in app.github.calls[calls_before:] if not c.path.startswith("/app/hook/")]
    posted = next(c.at for c in calls if c.method == "POST" and c.path.endswith("/comments"))
    model = sum(seconds for _, seconds in app.get_batches()[batches_before:])
    return RoundTrip(
        model_seconds=model,
        other_seconds=posted - opened - model,
        paid_calls=sum(call.status != 304 for call in calls),
        revalidated=any("/git/trees/" in call.path for call in calls),
    )
