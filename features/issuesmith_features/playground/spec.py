"""The playground's job. The web page enqueues it, so it has no route."""

from typing import Literal

from issuesmith.jobs import Job, Queue
from issuesmith_features.feature import Feature


class PlaygroundRun(Job):
    initial_queue = Queue.MODEL
    is_urgent = True
    is_slow = True

    kind: Literal["playground"] = "playground"
    trial: str
    """The id of the stored submission."""


PLAYGROUND = Feature(package="issuesmith_features.playground", job_types=(PlaygroundRun,))
