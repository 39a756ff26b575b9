"""The receiver: its routes, and the process that serves them."""

import gc
import logging

from aiohttp import web

from issuesmith.settings import Settings
from issuesmith.system import get_local_url, open_listening_socket
from issuesmith_bot import health, webhook
from issuesmith_bot.state import STATE, State
from issuesmith_bot.web.routes import add_pages

log = logging.getLogger(__name__)


def create_app(settings: Settings, *, shares_data_dir: bool = False) -> web.Application:
    app = web.Application(client_max_size=webhook.MAX_BODY_BYTES)
    app[STATE] = State(settings)
    app.on_cleanup.append(lambda app: app[STATE].store.close())
    app.router.add_post("/webhook", webhook.handle_webhook)
    app.router.add_get("/healthz", health.handle_liveness)
    app.router.add_get("/readyz", health.handle_readiness)
    add_pages(app, shares_data_dir=shares_data_dir)
    return app


def run_receiver(settings: Settings, *, shares_data_dir: bool) -> None:
    """Serve until SIGINT or SIGTERM, then finish the in-flight requests."""
    gc.freeze()  # Or each full collection walks all imports, while every webhook waits.
    app = create_app(settings, shares_data_dir=shares_data_dir)
    with open_listening_socket(settings) as sock:
        log.info("listening on %s", get_local_url(sock))
        web.run_app(
            app,
            sock=sock,
            backlog=1024,
            print=None,
            access_log=None,
            shutdown_timeout=10,
            # GitHub compresses no delivery, and a small body could unpack to any size.
            auto_decompress=False,
        )
