"""Collects reports into one file, with retries and a checkpoint to resume from."""

import re
from asyncio import run, sleep
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import aiohttp
from filelock import FileLock, Timeout

from issuesmith.errors import IssuesmithError
from issuesmith.github.connection import GitHub
from issuesmith.github.errors import RateLimitError, TransientError
from issuesmith_training.collect.bugzilla import BugzillaSource
from issuesmith_training.collect.checkpoint import CollectionCheckpoint
from issuesmith_training.collect.sources import Source, SourceFactory

RETRY_DELAYS_SECONDS = (1, 10, 60)
MAX_WAIT_SECONDS = 3600

Log = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Request:
    sources: Sequence[str]
    out: Path
    api_url: str
    limit: int | None = None
    products: Sequence[str] = ()
    token: str | None = field(default=None, repr=False)
    bugzilla_key: str | None = field(default=None, repr=False)


def collect_reports(request: Request, log: Log) -> int:
    """Write the reports of `request.sources` to `request.out`, and return their count."""
    output_path = request.out
    if not re.search(r"\.jsonl(\.gz)?$", output_path.name, re.IGNORECASE):
        raise IssuesmithError(f"--out {output_path} must end in .jsonl or .jsonl.gz.")
    if output_path.exists():
        raise IssuesmithError(f"{output_path} exists. Delete it, or choose another --out.")
    if not re.fullmatch("[!-~]*", request.bugzilla_key or ""):
        raise IssuesmithError(
            "The Bugzilla key contains whitespace or non-ASCII text. Copy it again."
        )
    output_path.parent.mkdir(parents=True, exist_ok=True)
    lock = Path(f"{output_path}.lock")
    try:
        with FileLock(lock, blocking=False):
            try:
                return _collect_with_checkpoint(request, log)
            finally:
                lock.unlink()
    except Timeout:
        raise IssuesmithError(f"Another collection is writing {output_path}.") from None


def _collect_with_checkpoint(request: Request, log: Log) -> int:
    path = Path(f"{request.out}.partial")
    arguments = {
        name: getattr(request, name) for name in ("sources", "api_url", "limit", "products")
    }
    checkpoint = CollectionCheckpoint(path, arguments)
    if checkpoint.row_count:
        log(f"Resuming after {checkpoint.row_count} reports.")
    try:
        run(_fetch_sources(request, checkpoint, log))
    finally:
        if (
            not checkpoint.row_count
        ):  # Nothing to resume, so a corrected command need not be refused.
            path.unlink()
    if not checkpoint.row_count:
        raise IssuesmithError(
            "No report was found. Check the names, and that issues are turned on and visible."
        )
    checkpoint.write_output(request.out)
    path.unlink()
    return checkpoint.row_count


async def _fetch_sources(request: Request, checkpoint: CollectionCheckpoint, log: Log) -> None:
    async with GitHub(request.api_url) as github, aiohttp.ClientSession() as session:
        factory = SourceFactory(
            api_url=request.api_url,
            github=github.create_user_client(request.token),
            session=session,
            products=request.products,
            bugzilla_key=request.bugzilla_key,
        )
        sources = [factory.create_source(text) for text in request.sources]
        if request.products and not any(isinstance(s, BugzillaSource) for s in sources):
            raise IssuesmithError("--product is for Bugzilla. Give a Bugzilla URL, or omit it.")
        bugzilla_origins = {s.site.origin() for s in sources if isinstance(s, BugzillaSource)}
        if request.bugzilla_key and len(bugzilla_origins) > 1:
            raise IssuesmithError(
                f"The Bugzilla key would be sent to {len(bugzilla_origins)} servers. "
                "Collect from one at a time, or omit --bugzilla-key and BUGZILLA_API_KEY."
            )
        # All names are looked up first, so that a mistyped one does not end a long run.
        source_projects = [
            (source, await _call_with_retries(source.list_projects, (), log)) for source in sources
        ]
        for source, projects in source_projects:
            for project in projects:
                await _fetch_project(source, project, checkpoint, request.limit, log)


async def _fetch_project(
    source: Source, project: str, checkpoint: CollectionCheckpoint, limit: int | None, log: Log
) -> None:
    while not (progress := checkpoint.get_progress(project)).is_complete:
        # If no request has succeeded yet, a wrong URL is more likely than an outage.
        retry_delays = RETRY_DELAYS_SECONDS if checkpoint.row_count else ()
        get_page = partial(source.get_page, project, progress.cursor)
        page = await _call_with_retries(get_page, retry_delays, log)
        checkpoint.add_page(project, page, limit)
        row_count = checkpoint.get_progress(project).row_count
        if page.rows or not row_count:
            log(f"{project}: {row_count}")


async def _call_with_retries[T](
    call: Callable[[], Awaitable[T]], retry_delays: Sequence[float], log: Log
) -> T:
    """Retry rate limits indefinitely, and transient errors once after each of `retry_delays`."""
    delays = list(retry_delays)
    backoff = 1
    while True:
        try:
            return await call()
        except RateLimitError as error:
            wait = min(max(error.wait * (1 if error.stated else backoff), 1), MAX_WAIT_SECONDS)
            backoff *= 1 if error.stated else 2
            log(f"Rate limited: waiting {wait:.0f} s. Stopping now loses nothing.")
        except TransientError as error:
            if not delays:
                raise
            wait = delays.pop(0)
            log(f"{error} Trying again in {wait} s.")
        await sleep(wait)
