"""What the request handlers share."""

from aiohttp import web

from issuesmith.queue.batcher import EnqueueBatcher
from issuesmith.queue.connection import Store
from issuesmith.settings import Settings
from issuesmith.stored_credentials import apply_stored_credentials


class State:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.store = Store(settings)
        self.enqueue_batcher = EnqueueBatcher(self.store.outbox)

    @property
    def settings(self) -> Settings:
        """The settings, with the data directory's credentials once set-up has stored them."""
        self._settings = apply_stored_credentials(self._settings)
        return self._settings


STATE = web.AppKey("state", State)
