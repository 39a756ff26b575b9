from fnmatch import fnmatchcase

from issuesmith.state.keys import PREFIX, WITHOUT_EXPIRY
from issuesmith_features.registry import REGISTRY
from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_github import faults


async def dump_redis(redis):
    """Return every key with its value as text."""
    readers = {
        "string": redis.get,
        "hash": lambda key: redis.execute_command("HGETALL", key, NEVER_DECODE=True),
        "set": redis.smembers,
        "list": lambda key: redis.lrange(key, 0, -1),
        "zset": lambda key: redis.zrange(key, 0, -1),
    }
    return {key: str(await readers[await redis.type(key)](key)) for key in await redis.keys()}


async def create_busy_repository(app, full_name):
    """Create a repository with a done job, a dead-lettered one and a waiting one."""
    github = app.github
    repository = create_installed_repository(github, full_name)
    done = open_report(github, repository)
    await app.run()
    github.delete_comment(done.comments[0], user="acme")
    for fault in (
        faults.respond_with(403, "Resource not accessible by integration"),
        faults.respond_with(500),
    ):
        github.inject(fault, "POST */comments")
        open_report(github, repository)
        await app.run()
    return repository


async def test_every_key_expires_or_is_listed_as_persistent(app):
    app.configure(write_interval_seconds=0.01)
    await create_busy_repository(app, "acme/widget")
    await app.store.outbox.pause()
    keys = await app.store.redis.keys()
    assert all(key.startswith(PREFIX) for key in keys)
    persistent_keys = {
        key.removeprefix(PREFIX) for key in keys if await app.store.redis.ttl(key) == -1
    }
    assert persistent_keys
    assert not {k for k in persistent_keys if not any(fnmatchcase(k, p) for p in WITHOUT_EXPIRY)}


async def test_uninstall_purges_only_that_installation(app):
    await create_busy_repository(app, "acme/widget")
    (installation,) = app.github.installations.values()
    await create_busy_repository(app, "other/gadget")
    assert "acme" in str(await dump_redis(app.store.redis))
    app.github.uninstall(installation)
    await app.run()
    dump = await dump_redis(app.store.redis)
    assert "acme" not in str(dump)
    assert not [key for key in dump if f":{installation.id}:" in key]
    assert sum(":draft:" in key for key in dump) == 2
    assert [
        REGISTRY.parse_job(entry.message).owner
        for entry in await app.store.outbox.list_dead_letters()
    ] == ["other"]


async def test_removal_purges_only_that_repository(app):
    widget = await create_busy_repository(app, "acme/widget")
    await create_busy_repository(app, "acme/gadget")
    app.github.remove_repositories(*app.github.installations.values(), widget)
    await app.run()
    dump = await dump_redis(app.store.redis)
    assert "widget" not in str(dump)
    assert not [key for key in dump if f":{widget.id}:" in key]
    assert "gadget" in str(dump)


async def test_unsuspend_retries_dead_lettered_jobs(app):
    issue = open_report(app.github, create_installed_repository(app.github))
    (installation,) = app.github.installations.values()
    app.github.suspend(installation)
    await app.run_until_idle()
    assert issue.comments == []
    app.github.suspend(installation, False)
    await app.run_until_idle()
    assert len(get_bot_comments(app.github, issue)) == 1
    assert await app.store.outbox.list_dead_letters() == []
