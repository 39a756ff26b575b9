import threading
import traceback

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.github import errors, git, issues
from issuesmith.github.client import Transport
from issuesmith.github.connection import GitHub
from issuesmith.github.repositories import get_repository, list_labels, open_repository
from issuesmith_cli.demo.fake_github.routing import Response
from tests.support.fake_github import faults
from tests.support.fake_github.server import FakeGitHub


def statuses(local_github):
    return [call.status for call in local_github.calls]


async def test_second_read_is_revalidated_and_sees_a_change(local_github, repo, issue):
    await issues.get_issue(repo, 1)
    assert (await issues.get_issue(repo, 1)).body == "It crashes."
    local_github.edit_issue(issue, body="It hangs.")
    assert (await issues.get_issue(repo, 1)).body == "It hangs."
    assert statuses(local_github) == [200, 304, 200]


async def test_cached_response_is_scoped_to_repository(local_github, open_as_app, repo):
    secret = await open_as_app(local_github.add_repository("acme/secret", private=True))
    path = "/repos/acme/secret"
    await secret.client.get(dict, path, {}, cache_ttl_seconds=60)
    with pytest.raises(errors.NotFound):
        await repo.client.get(dict, path, {}, cache_ttl_seconds=60)


async def test_read_retries_are_bounded(local_github, repo, issue):
    local_github.inject(faults.respond_with(520), times=2)
    assert (await issues.get_issue(repo, 1)).title == "Crash"
    local_github.inject(faults.respond_with(503), times=None)
    with pytest.raises(errors.TransientError):
        await issues.get_issue(repo, 1)
    assert statuses(local_github) == [520, 520, 200, 503, 503, 503]


@pytest.mark.parametrize("fault", [faults.apply_then_fail(502), faults.drop_response()])
async def test_post_is_not_retried(local_github, repo, issue, fault):
    local_github.inject(fault)
    with pytest.raises(errors.TransientError):
        await issues.create_comment(repo, 1, "Hello")
    assert [comment.body for comment in issue.comments] == ["Hello"]


async def test_delete_succeeds_after_lost_response(local_github, repo, issue):
    comment = await issues.create_comment(repo, 1, "Hello")
    local_github.inject(faults.apply_then_fail(502))
    await issues.delete_comment(repo, comment.id)
    assert issue.comments == []


async def test_unresponsive_server_times_out(local_github, repository):
    release = threading.Event()
    local_github.inject(faults.run_before(release.wait))
    async with GitHub(local_github.api_url, timeout=0.05, retry_delays=()) as github:
        with pytest.raises(errors.TransientError, match="no answer"):
            await get_repository(github.create_user_client(), "acme/widget")
    release.set()


async def test_invalid_response_error_omits_body(local_github, repo):
    local_github.inject(faults.respond_with(200, "private" + " words"))
    with pytest.raises(errors.TransientError, match="GITHUB_API_URL") as raised:
        await issues.get_issue(repo, 1)
    assert "private words" not in "".join(traceback.format_exception(raised.value))


async def test_rename_during_a_job_is_followed(local_github, repository, repo, issue):
    local_github.rename_repository(repository, "acme/gadget")
    assert (await issues.get_issue(repo, 1)).title == "Crash"
    await issues.create_comment(repo, 1, "Hello")
    assert statuses(local_github) == [301, 200, 307, 201]


async def test_301_does_not_turn_a_post_into_a_get(local_github, repository, repo, issue):
    target = f"{local_github.api_url}/repositories/{repository.id}/issues/1/comments"
    local_github.inject(faults.respond_with(301, "Moved Permanently", {"location": target}))
    await issues.create_comment(repo, 1, "Hello")
    assert [comment.body for comment in issue.comments] == ["Hello"]


@pytest.mark.parametrize("name_is_reused", [False, True])
async def test_job_finds_its_renamed_repository(local_github, repository, repo, name_is_reused):
    local_github.rename_repository(repository, "acme/gadget")
    if name_is_reused:
        local_github.add_repository("acme/widget")
    assert (await open_repository(repo.client, "acme/widget")).info.full_name == "acme/gadget"


async def test_redirect_loop_ends(local_github, repository, repo):
    target = f"{local_github.api_url}/repositories/{repository.id}/issues/1"
    local_github.inject(faults.respond_with(301, "Moved", {"location": target}), times=None)
    with pytest.raises(errors.TransientError, match="more than 3 redirects"):
        await issues.get_issue(repo, 1)


@pytest.mark.parametrize("header", ["location", "link"])
async def test_token_is_not_sent_to_untrusted_url(local_github, repo, issue, header):
    local_github.add_comment(issue, "Hello", user="ann")
    with FakeGitHub() as other:
        target = f"{other.api_url}/repositories/{repo.info.id}/issues/1/comments"

        async def point_away(request, apply):
            if header == "location":
                return Response({}, 307, {"location": target})
            return Response(apply().data, 200, {"link": f'<{target}>; rel="next"'})

        local_github.inject(point_away)
        with pytest.raises(errors.UntrustedUrlError):
            await issues.list_comments(repo, 1)
        assert other.calls == []


@pytest.mark.parametrize(
    "address",
    [
        "http://git.example/api/v3/app",
        "https://git.example:8443/api/v3/app",
        "https://git.example.other.example/api/v3/app",
        "https://git.example@other.example/api/v3/app",
        "//other.example/api/v3/app",
        "https://git.example/api/v3/../../login",
        "https://git.example/api/v3x/app",
        "https://[broken",
    ],
)
def test_resolve_url_rejects_lookalike_urls(address):
    with pytest.raises(errors.UntrustedUrlError):
        Transport("https://git.example/api/v3", timeout=1).resolve_url(address)


@pytest.mark.parametrize("api_url", ["https://api.git.example", "https://API.git.example:443/ "])
def test_api_at_root_of_its_host(api_url):
    transport = Transport(api_url, timeout=1)
    assert (
        transport.get_api_path(transport.resolve_url("https://api.git.example/app?page=2"))
        == "/app"
    )


@pytest.mark.parametrize(
    "api_url", ["", "git.example", "ftp://git.example", "https://u:p@x.example"]
)
def test_invalid_api_url_gives_one_line_error(api_url):
    with pytest.raises(IssuesmithError, match="GITHUB_API_URL is not an API URL"):
        GitHub(api_url)


async def test_pages_are_followed_no_further_than_needed(local_github, repo, issue):
    for number in range(250):
        local_github.add_comment(issue, str(number), user="ann")
    comments = await issues.list_comments(repo, 1, limit=150)
    assert [comment.body for comment in comments] == [str(number) for number in range(150)]
    assert len(await issues.list_comments(repo, 1)) == 250
    assert statuses(local_github) == [200, 200, 304, 304, 200]


async def test_full_last_page_is_not_cached(local_github, repo, issue):
    for _ in range(100):
        local_github.add_comment(issue, "Me too", user="ann")
    await issues.list_comments(repo, 1)
    local_github.add_comment(issue, "Ours", user="bob")
    assert (await issues.list_comments(repo, 1))[-1].body == "Ours"


class RecordingPacer:
    def __init__(self):
        self.heard = []
        self.refusal = None

    async def before_request(self, installation_id, *, write, **_):
        if self.refusal:
            raise self.refusal
        self.heard.append(write)

    async def record_response(self, installation_id, *, quota, limited):
        self.heard.append((quota.remaining, limited))


async def test_rate_limiter_observes_and_can_delay_each_request(local_github, repository, issue):
    pacer, installation = RecordingPacer(), local_github.install(repository)
    github = GitHub(local_github.api_url, credentials=local_github.credentials, pacer=pacer)
    async with github:
        client = github.create_installation_client(installation.id, repository.id)
        repo = await open_repository(client, "acme/widget")
        local_github.inject(faults.respond_with(429, headers={"retry-after": "7"}))
        with pytest.raises(errors.RateLimitError) as raised:
            await issues.create_comment(repo, 1, "Hello")
        assert pacer.heard == [False, (4999, None), True, (4998, raised.value)]

        pacer.refusal = TimeoutError("writes are paused")
        with pytest.raises(TimeoutError):
            await issues.create_comment(repo, 1, "Hello")
    assert issue.comments == []


async def test_invalid_response_is_not_cached(local_github, repo):
    [readme] = (await git.get_tree(repo, "main")).tree
    local_github.inject(faults.respond_with(200, "Under maintenance"))
    with pytest.raises(errors.TransientError):
        await git.get_blob(repo, readme.sha)
    assert await git.get_blob(repo, readme.sha) == b"# widget\n"


async def test_large_response_is_not_cached(local_github, repository, repo):
    local_github.push(repository, {"README.md": "x" * 2**20})
    [readme] = (await git.get_tree(repo, "main")).tree
    for _ in range(2):
        await git.get_blob(repo, readme.sha)
    assert statuses(local_github) == [200, 200, 200]


async def test_archived_labels_are_not_listed(local_github, repo):
    labels = [{"name": "bug", "archived_at": "2026-05-01T00:00:00Z"}, {"name": "defect"}]

    async def respond(request, apply):
        return Response(labels)

    local_github.inject(respond)
    assert [label.name for label in await list_labels(repo)] == ["defect"]
