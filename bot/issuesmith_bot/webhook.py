"""`POST /webhook`: verify the signature, route the event, and respond once its jobs are stored."""

import logging
import re

from aiohttp import web
from gidgethub import BadRequest, ValidationFailure, sansio
from redis import RedisError

from issuesmith.jobs import InstallationJob, PurgeData
from issuesmith.logs import log_fields
from issuesmith.settings import PREFIX, Settings, describe_rejected_owner, is_owner_allowed
from issuesmith_bot.state import STATE
from issuesmith_features.routing import route_event

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 25 * 2**20

_SIGNATURE = re.compile("sha256=[0-9a-f]{64}")
_DELIVERY = re.compile("[!-~]{1,100}")


async def handle_webhook(request: web.Request) -> web.Response:
    state = request.app[STATE]
    event = await _verify_event(request, state.settings)
    with log_fields(delivery=event.delivery_id):
        jobs = _create_jobs(event)
        if not jobs:
            log.debug("nothing to do for %.40s", event.event)
            return web.Response(text="Nothing to do for this event.\n")
        if _is_rejected(jobs[0], state.settings):
            reason = describe_rejected_owner(jobs[0].owner)
            log.warning("%s skipped: %s", jobs[0], reason)
            return web.Response(text=f"{reason}.\n")
        try:
            accepted = await state.enqueue_batcher.enqueue_jobs(jobs)
        except RedisError as error:
            log.error("responded with 503: Redis did not store the job (%s)", type(error).__name__)
            raise web.HTTPServiceUnavailable(text="The queue is not available.\n") from None
        for job, is_new in zip(jobs, accepted, strict=True):
            log.info("%s %s", job, "queued" if is_new else "is a repeat")
    return web.Response(status=202, text="Accepted.\n")


async def _verify_event(request: web.Request, settings: Settings) -> sansio.Event:
    # Checked before the body is read. Left to itself, gidgethub would also accept SHA-1.
    if not _SIGNATURE.fullmatch(request.headers.get("x-hub-signature-256", "")):
        raise web.HTTPUnauthorized(text="X-Hub-Signature-256 is missing or malformed.\n")
    if not settings.webhook_secret:
        log.warning("refused a delivery: set %sWEBHOOK_SECRET", PREFIX)
        raise web.HTTPServiceUnavailable(text="This App has no webhook secret yet.\n")
    if (length := request.content_length or 0) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, length)
    try:
        body = await request.read()
        secret = settings.webhook_secret.get_secret_value()
        event = sansio.Event.from_http(request.headers, body, secret=secret)
    except ValidationFailure:
        log.warning("refused a wrong signature: is %sWEBHOOK_SECRET the App's?", PREFIX)
        raise web.HTTPUnauthorized(text="The signature is wrong.\n") from None
    except BadRequest, LookupError, RecursionError, ConnectionError, web.RequestPayloadError:
        event = None
    if not (event and isinstance(event.data, dict) and _DELIVERY.fullmatch(event.delivery_id)):
        raise web.HTTPBadRequest(
            text="Expected X-GitHub-Event, X-GitHub-Delivery, and a JSON object "
            "as the body or as a form's `payload`.\n"
        )
    return event


def _is_rejected(job: InstallationJob, settings: Settings) -> bool:
    """Without an owner list the worker decides, because only it can look up the App's owner."""
    if not settings.allowed_owners or isinstance(job, PurgeData):
        return False
    return not is_owner_allowed(job.owner, settings.allowed_owners)


def _create_jobs(event: sansio.Event) -> list[InstallationJob]:
    try:
        return route_event(event.event, event.data, delivery=event.delivery_id)
    except ValueError:
        log.warning("refused a payload that does not match GitHub's %.40s schema", event.event)
        raise web.HTTPBadRequest(text="The payload does not match this event's schema.\n") from None
