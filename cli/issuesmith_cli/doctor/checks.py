"""Runs the checks in order. A failed check does not stop the independent ones."""

import socket
from collections.abc import AsyncIterator, Collection

from issuesmith.env_file import read_env_file
from issuesmith.errors import IssuesmithError
from issuesmith.github.credentials import load_app_credentials
from issuesmith.queue.connection import open_store
from issuesmith.settings import ENV_FILE, PREFIX, load_settings
from issuesmith.stored_credentials import apply_stored_credentials
from issuesmith_cli.doctor.github_app import check_github
from issuesmith_cli.doctor.machine import check_machine, check_settings
from issuesmith_cli.doctor.queues import check_queues
from issuesmith_cli.doctor.result import CheckResult, Level

_NOT_SET_UP_MESSAGE = (
    "the App is not set up; open the link that `issuesmith serve` prints, "
    f"or set {PREFIX}APP_ID and {PREFIX}PRIVATE_KEY_PATH"
)


async def run_checks(environment: Collection[str]) -> AsyncIterator[CheckResult]:
    """Run every check. `environment` holds the names of the environment variables."""
    try:
        settings = apply_stored_credentials(load_settings())
    except IssuesmithError as error:
        yield CheckResult(Level.FAIL, "settings", str(error))
        return
    variables = [*environment, *read_env_file(ENV_FILE, PREFIX)]
    for result in [*check_settings(settings, variables), *await check_queues(settings)]:
        yield result
    for result in check_machine(settings):
        yield result
    try:
        if (credentials := load_app_credentials(settings)) is None:
            raise IssuesmithError(_NOT_SET_UP_MESSAGE)
    except IssuesmithError as error:
        yield CheckResult(Level.FAIL, "key", str(error))
        yield CheckResult(
            Level.SKIP, "github", "the clock, the App and its webhook require the key"
        )
        return
    yield CheckResult(Level.OK, "key", f"an RSA key for App {credentials.app_id}")
    async for result in check_github(settings, credentials):
        yield result


async def probe_worker() -> AsyncIterator[CheckResult]:
    """Check that a worker on this host sends heartbeats."""
    async with open_store(load_settings()) as store:
        hosts = {worker.name.rpartition(":")[0] for worker in await store.workers.list_workers()}
    if socket.gethostname() in hosts:
        yield CheckResult(Level.OK, "workers", "a worker is running on this host")
    else:
        yield CheckResult(Level.FAIL, "workers", "no worker is running on this host; see its log")
