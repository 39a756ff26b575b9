import html
import re
from contextlib import AsyncExitStack

import pytest
from aiohttp import CookieJar
from aiohttp.test_utils import TestClient, TestServer
from pydantic import SecretStr

from issuesmith_bot.app import create_app

TOKEN = "the-operators-own-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def get_hidden_value(page, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', page)[1])


async def read_page_text(response):
    """Return the page's text without tags."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", await response.text())).split())


@pytest.fixture
async def create_client(local_github, store_settings):
    """Return a factory that starts a receiver (by default with no App) and its client."""
    default_settings = store_settings.model_copy(update={"github_api_url": local_github.api_url})

    async def create(settings=default_settings, *, headers=BEARER, shares_data_dir=True, **changes):
        settings = settings.model_copy(update={"operator_token": SecretStr(TOKEN), **changes})
        server = TestServer(create_app(settings, shares_data_dir=shares_data_dir))
        jar = CookieJar(unsafe=True)
        return await stack.enter_async_context(TestClient(server, headers=headers, cookie_jar=jar))

    async with AsyncExitStack() as stack:
        yield create
