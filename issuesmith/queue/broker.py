"""Celery's configuration, and message publishing through its API."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from redis.connection import parse_url
from redis.exceptions import ConnectionError as RedisConnectionError

from issuesmith.jobs import Queue
from issuesmith.state.keys import CELERY_PREFIX

if TYPE_CHECKING:
    from celery import Celery

TASK_NAME = "issuesmith.run_job"
# Workers take the lowest number first.
PRIORITIES = tuple(range(10))
BACKGROUND_PRIORITY = PRIORITIES[-1]
# GitHub gives the receiver 10 seconds to respond.
TIMEOUT_SECONDS = 4


class TaskMessage(NamedTuple):
    """A reference to a job record. A duplicate message has no effect."""

    job_id: str
    queue: str
    priority: int
    sent_ms: int


class Broker:
    """Publishes task messages. Celery's calls block, so each runs in a thread."""

    def __init__(self, redis_url: str) -> None:
        self._redis_url = redis_url

    async def publish(self, messages: Sequence[TaskMessage]) -> None:
        """Send `messages` in order, in one Redis pipeline."""

        def send_tasks(connection: Any) -> None:
            producer = self._app.amqp.Producer(connection, auto_declare=False)
            with producer.batch():
                for message in messages:
                    self._app.send_task(
                        TASK_NAME,
                        (message.job_id, message.queue),
                        queue=message.queue,
                        priority=message.priority,
                        headers={"sent": message.sent_ms},
                        producer=producer,
                        declare=[],
                        ignore_result=True,
                        retry=False,
                    )

        await self._call_in_thread(send_tasks)

    async def count_messages(self, queue: Queue) -> int:
        """Return the number of messages in `queue`, over all priorities."""
        return await self._call_in_thread(
            lambda connection: int(
                connection.default_channel.queue_declare(str(queue)).message_count
            )
        )

    @cached_property
    def _app(self) -> Celery:
        return create_celery_app(self._redis_url, max_retries=0)

    async def _call_in_thread[T](self, operation: Callable[[Any], T]) -> T:
        """Call `operation` with a pooled connection. Every failure is a `RedisError`."""

        def call() -> T:
            from kombu.exceptions import OperationalError

            try:
                with self._app.pool.acquire(block=True) as connection:
                    return operation(connection)
            except OperationalError as error:
                raise RedisConnectionError(str(error)) from error

        return await asyncio.to_thread(call)


def create_celery_app(redis_url: str, **transport_options: object) -> Celery:
    """Create an app with the settings that publishers and workers share."""
    # Imported here because read-only commands, such as `issuesmith jobs`, never need it.
    from celery import Celery

    app = Celery("issuesmith", set_as_current=False)
    app.conf.update(
        **build_broker_options(redis_url),
        broker_transport_options={
            "global_keyprefix": CELERY_PREFIX,
            "sep": ":",
            "priority_steps": list(PRIORITIES),
            # The outbox redelivers. A visibility timeout would also start long jobs twice.
            "ack_emulation": False,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            **transport_options,
        },
        accept_content=["json"],
        task_ignore_result=True,
    )
    return app


def build_broker_options(redis_url: str) -> dict[str, Any]:
    """Convert a redis-py URL to Celery settings, with TLS certificate verification enabled."""
    parts: dict[str, Any] = parse_url(redis_url)  # type: ignore[no-untyped-call]
    user, password = (quote(parts.get(name, ""), safe="") for name in ("username", "password"))
    user_info = f"{user}:{password}@" if user or password else ""
    database = parts.get("db", 0)
    if redis_url.startswith("unix:"):
        path = quote(parts["path"])
        return {"broker_url": f"redis+socket://{user_info}{path}?virtual_host={database}"}
    host = f"[{parts['host']}]" if ":" in parts["host"] else parts["host"]
    options = {"broker_url": f"redis://{user_info}{host}:{parts.get('port', 6379)}/{database}"}
    if redis_url.startswith("rediss:"):
        tls_options = {name: value for name, value in parts.items() if name.startswith("ssl_")}
        return options | {"broker_use_ssl": {"ssl_cert_reqs": "required", **tls_options}}
    return options
