"""Signed `issues.opened` deliveries, sent as fast as a receiver answers them."""

import asyncio
import hmac
import json
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles

import aiohttp

from issuesmith.errors import IssuesmithError
from issuesmith_training.summary.reports import ReportRow

CONNECTIONS = 32

Delivery = tuple[bytes, dict[str, str]]


@dataclass(frozen=True)
class Round:
    per_second: float
    p99_milliseconds: float


def build_deliveries(example: Path, rows: Sequence[ReportRow], secret: str) -> list[Delivery]:
    """A payload as GitHub sent it, with each row's title and body in it."""
    if not example.is_file():
        raise IssuesmithError(f"{example} is missing; it is Octokit's example of that webhook")
    payload, signed = json.loads(example.read_bytes()), []
    payload.setdefault("installation", {"id": 1})
    for number, row in enumerate(rows, 1):
        payload["issue"] |= {"number": number, "title": row.title, "body": row.body}
        body = json.dumps(payload).encode()
        digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
        headers = {"content-type": "application/json", "x-github-event": "issues"}
        signed.append((body, headers | {"x-hub-signature-256": f"sha256={digest}"}))
    return signed


async def send_load(port: int, signed: Sequence[Delivery], count: int) -> Round:
    remaining, latencies = islice(cycle(signed), count), []

    async def send_deliveries(session: aiohttp.ClientSession) -> None:
        for body, headers in remaining:
            unique, sent = headers | {"x-github-delivery": str(uuid.uuid4())}, time.perf_counter()
            async with session.post("/webhook", data=body, headers=unique) as reply:
                await reply.read()
            if reply.status != 202:
                raise IssuesmithError(f"a receiver answered {reply.status}")
            latencies.append(time.perf_counter() - sent)

    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
        started = time.perf_counter()
        await asyncio.gather(*(send_deliveries(session) for _ in range(CONNECTIONS)))
        seconds = time.perf_counter() - started
    return Round(count / seconds, 1000 * quantiles(latencies, n=100, method="inclusive")[98])
