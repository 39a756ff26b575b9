import asyncio

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from issuesmith.errors import IssuesmithError
from issuesmith.github import app, auth, errors, git, issues
from issuesmith.github.connection import GitHub
from issuesmith.github.repositories import get_repository, open_repository
from tests.support.fake_github import faults


def count_created_tokens(local_github):
    return sum(call.path.endswith("/access_tokens") for call in local_github.calls)


async def test_token_is_scoped_to_job_repository(local_github, repo):
    other = local_github.add_repository("acme/other")
    local_github.install(other)
    local_github.open_issue(other, "Crash", "")
    with pytest.raises(errors.MissingPermission):
        await issues.create_comment(await get_repository(repo.client, "acme/other"), 1, "Hello")


def test_tokens_and_replies_outlive_an_event_loop(local_github, repository):
    installation = local_github.install(repository)
    github = GitHub(local_github.api_url, credentials=local_github.credentials)

    async def job():
        async with github:
            client = github.create_installation_client(installation.id, repository.id)
            await open_repository(client, "acme/widget")

    asyncio.run(job())
    asyncio.run(job())
    assert [call.status for call in local_github.calls] == [201, 200, 304]
    github.forget(installation.id)
    asyncio.run(job())
    assert [call.status for call in local_github.calls[3:]] == [201, 200]


async def test_expiring_token_is_renewed(local_github, repository, open_as_app):
    local_github.token_ttl_seconds = 30
    await open_as_app(repository)
    await open_as_app(repository)
    assert count_created_tokens(local_github) == 2


async def test_401_renews_token(local_github, repo, issue):
    local_github.tokens.clear()
    await issues.create_comment(repo, 1, "Hello")
    assert [call.status for call in local_github.calls] == [401, 201, 201]
    assert len(issue.comments) == 1


async def test_401_renews_only_once(local_github, repo, issue):
    local_github.inject(faults.respond_with(401, "Bad credentials"), "GET *", times=None)
    with pytest.raises(errors.BadCredentials):
        await issues.get_issue(repo, 1)
    assert count_created_tokens(local_github) == 1


async def test_another_apps_key_is_refused(local_github, github):
    local_github.app.key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    with pytest.raises(errors.BadCredentials, match="private key"):
        await app.get_app(github.create_app_client())


async def test_app_login_is_cached(local_github, github):
    for _ in range(2):
        assert (await app.get_app(github.create_app_client())).login == "issuesmith[bot]"
    assert len(local_github.calls) == 1


async def test_personal_token_grants_private_access(local_github, github):
    local_github.add_repository("acme/secret", private=True)
    token = local_github.create_personal_token("acme")
    assert (
        await get_repository(github.create_user_client(f"{token}\n"), "acme/secret")
    ).info.private
    with pytest.raises(errors.NotFound):
        await get_repository(github.create_user_client(), "acme/secret")
    with pytest.raises(errors.BadCredentials):
        await get_repository(github.create_user_client("ghp_wrong"), "acme/secret")
    with pytest.raises(IssuesmithError, match="copy it again"):
        github.create_user_client("ghp_one\nx-other: header")


async def test_no_token_or_key_shows_in_a_repr(local_github, repo):
    [token] = local_github.tokens
    assert token not in repr(repo)
    assert "PRIVATE KEY" not in repr(repo)


@pytest.mark.parametrize("status", [401, 403, 404])
async def test_denied_request_is_repeated_with_same_new_token(
    local_github, repository, issue, open_as_app, monkeypatch, status
):
    monkeypatch.setattr(auth, "TOKEN_RETRY_AGES_SECONDS", (0.2, 1, 3, 10))
    local_github.inject(faults.deny_new_tokens(status, 0.1), times=None)
    repo = await open_as_app(repository)
    injection = local_github.inject(faults.respond_with(status), "POST */comments")
    local_github.injections.reverse()
    await issues.create_comment(repo, 1, "Hello")
    assert (count_created_tokens(local_github), injection.trigger_count, len(issue.comments)) == (
        1,
        1,
        1,
    )


async def test_expected_404_is_not_repeated(local_github, repository, open_as_app, monkeypatch):
    monkeypatch.setattr(auth, "TOKEN_RETRY_AGES_SECONDS", (30,))
    repo = await open_as_app(repository)
    assert await git.get_branch_head(repo, "absent") is None
    assert [call.status for call in local_github.calls].count(404) == 1


async def test_token_auth_writes_without_app_endpoints(local_github, repo, issue):
    [token] = local_github.tokens
    token_auth = auth.TokenAuth(token, bot_login="github-actions[bot]")
    async with GitHub(local_github.api_url, auth=token_auth) as github:
        token_repo = await open_repository(
            github.create_installation_client(0, repo.info.id), "acme/widget"
        )
        await issues.create_comment(token_repo, 1, "Hello")
        assert await github.get_bot_login() == "github-actions[bot]"
    assert [(call.method, call.status) for call in local_github.calls] == [
        ("GET", 200),
        ("POST", 201),
    ]
