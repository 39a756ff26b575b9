"""What a feature's `handlers.py` declares, and the dispatch of a job to its handler."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from issuesmith.jobs import Job, JobResult
from issuesmith_features.context import JobContext
from issuesmith_features.feature import Registry
from issuesmith_features.sections import CommentPolicy, CommentSection

# A handler returns None for a no-op, which is not recorded in the history.
Handler = Callable[[JobContext[Any]], Awaitable[JobResult | None]]
Hook = Callable[[JobContext[Any]], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class Handlers:
    """Exported as `HANDLERS`. A hook runs before every attempt at another feature's job."""

    jobs: Mapping[type[Job], Handler]
    hooks: Mapping[type[Job], Hook] = field(default_factory=dict)
    sections: Sequence[CommentSection] = ()
    comment_policy: CommentPolicy | None = None


def load_handlers(registry: Registry) -> list[Handlers]:
    """Import each feature's `handlers` module, and return their `HANDLERS`."""
    return [import_module(f"{feature.package}.handlers").HANDLERS for feature in registry.features]


def get_comment_policy(registry: Registry) -> CommentPolicy:
    """Return the policy of the one feature that declares it."""
    (policy,) = filter(None, (handlers.comment_policy for handlers in load_handlers(registry)))
    return policy


async def run_handlers(context: JobContext[Job]) -> JobResult | None:
    """Run the hooks for the job's type, and then its handler."""
    context.cached_setups.clear()
    job_type, features = type(context.job), load_handlers(context.registry)
    for feature in features:
        if hook := feature.hooks.get(job_type):
            await hook(context)
    (handler,) = (feature.jobs[job_type] for feature in features if job_type in feature.jobs)
    return await handler(context)
