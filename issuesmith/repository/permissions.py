"""Looks up write permission, which `author_association` omits for private members."""

from collections.abc import Iterable
from contextlib import suppress

from issuesmith.github.errors import PermanentError
from issuesmith.github.repositories import Repo, can_write

MAX_THREAD_LOOKUPS = 30


async def find_writers(repo: Repo, logins: Iterable[str]) -> set[str]:
    """Return those of `logins` with write permission, or none if the token may not query it."""
    with suppress(PermanentError):
        return {login for login in logins if await can_write(repo, login)}
    return set()
