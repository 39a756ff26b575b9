"""The least that a Celery bot's receiver does. Arguments: PORT BROKER_URL WEBHOOK_SECRET."""

import asyncio
import sys

from aiohttp import web
from celery import Celery
from gidgethub import sansio


def run_server(port: str, broker_url: str, secret: str) -> None:
    celery = Celery(broker=broker_url)
    celery.conf.task_ignore_result = True

    async def handle_webhook(request: web.Request) -> web.Response:
        event = sansio.Event.from_http(request.headers, await request.read(), secret=secret)
        data = event.data
        ids = (data["installation"]["id"], data["repository"]["id"], data["issue"]["number"])
        await asyncio.to_thread(celery.send_task, "summarize", ids)
        return web.Response(status=202)

    app = web.Application()
    app.router.add_post("/webhook", handle_webhook)
    web.run_app(app, host="127.0.0.1", port=int(port), print=None, access_log=None)


if __name__ == "__main__":
    run_server(*sys.argv[1:])
