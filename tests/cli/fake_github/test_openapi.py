"""Validates the fake GitHub and the client's requests against GitHub's OpenAPI description."""

import json
import shutil
import subprocess
import tarfile

import aiohttp
import jsonschema
import pytest
from yarl import URL

from issuesmith.github import app, git, issues, pulls, repositories
from tests.support.fake_github.api import ROUTES

PACKAGE_VERSION = "24.0.0"


def convert_nullable(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type for null."""
    if node.get("nullable") is True:
        return {"anyOf": [{"type": "null"}, {k: v for k, v in node.items() if k != "nullable"}]}
    return node


@pytest.fixture(scope="module")
def description(request):
    """The description in the npm package `@octokit/openapi`, which pytest's cache keeps."""
    directory = request.config.cache.mkdir("github-openapi")
    archive_path = directory / f"octokit-openapi-{PACKAGE_VERSION}.tgz"
    if not archive_path.exists():
        if not shutil.which("npm"):
            pytest.skip("npm is not installed, so @octokit/openapi cannot be downloaded")
        command = ["npm", "pack", "--silent", f"@octokit/openapi@{PACKAGE_VERSION}"]
        subprocess.run(command, cwd=directory, check=True)
    with tarfile.open(archive_path) as archive:
        member = next(item for item in archive if item.name.endswith("/api.github.com.json"))
        document = json.load(archive.extractfile(member), object_hook=convert_nullable)
    # The description requires an account to be both a user and an enterprise; it is either.
    account = document["components"]["schemas"]["installation"]["properties"]["account"]["anyOf"][1]
    account["anyOf"] = account.pop("allOf")
    return document


def find_schema_errors(description, definition, data):
    schema = definition["content"]["application/json"]["schema"] if "content" in definition else {}
    validator = jsonschema.Draft4Validator({**schema, "components": description["components"]})
    return [
        f"{error.json_path}: {error.message[:150]}"
        for violation in validator.iter_errors(data)
        for error in [jsonschema.exceptions.best_match([violation])]
    ]


async def call_every_route(local_github, github, open_as_app):
    repository = local_github.add_repository("acme/widget", labels=["bug"])
    local_github.open_issue(repository, "Crash", None, user=None, labels=["bug"])
    repo = await open_as_app(repository)
    await repositories.open_repository(repo.client, "acme/never-existed")
    await repositories.list_labels(repo)
    for path in ("/orgs/acme/repos", "/users/acme/repos"):
        async with aiohttp.request("GET", local_github.api_url + path, raise_for_status=True):
            pass
    await repositories.can_write(repo, "acme")

    await issues.get_issue(repo, 1)
    await issues.update_title(repo, 1, "Crash on start")
    comment = await issues.create_comment(repo, 1, "One")
    await issues.update_comment(repo, comment.id, "Two")
    await issues.add_reaction(repo, comment.id, "eyes")
    await issues.add_reaction(repo, comment.id, "-1")
    await issues.list_downvoters(repo, await issues.get_comment(repo, comment.id), limit=5)
    await issues.add_labels(repo, 1, ["docs"])
    await issues.list_issue_events(repo, 1)
    [_ async for _ in issues.iter_repository_events(repo, limit=5)]
    await issues.get_issue_page(repo, since=comment.created_at)
    await issues.list_comments(repo, 1)
    [_ async for _ in issues.iter_repository_comments(repo)]
    await issues.delete_comment(repo, comment.id)

    base = await git.get_commit(repo, await git.get_branch_head(repo, "main"))
    await git.get_blob(repo, (await git.get_tree(repo, "main", recursive=True)).tree[0].sha)
    await git.create_branch(repo, "bot/new", base.sha)
    tree = await git.create_tree(repo, base.tree.sha, {"a/b.txt": "text"})
    await git.move_branch(repo, "bot/new", await git.create_commit(repo, "Add", tree, [base.sha]))
    await git.compare_commits(repo, "main", "bot/new")
    pull = await pulls.create_pull(repo, head="bot/new", base="main", title="Add", body="Why")
    await pulls.update_pull(repo, pull.number, title="Add it", body="Because")
    await pulls.list_branch_pulls(repo, "bot/new")
    await issues.list_recent_issues(repo, 5, scan=5)

    local_github.webhooks.flush()
    await app.get_app(github.create_app_client())
    await app.get_hook_config(github.create_app_client())
    await app.list_installations(github.create_app_client())
    await app.redeliver(
        github.create_app_client(),
        (await anext(app.iter_deliveries(github.create_app_client()))).id,
    )
    manifest = {"url": "x", "redirect_url": "/", "hook_attributes": {"url": "http://127.0.0.1/"}}
    async with aiohttp.request(
        "POST",
        f"{local_github.web_url}/settings/apps/new",
        data={"manifest": json.dumps(manifest)},
        allow_redirects=False,
    ) as response:
        code = URL(response.headers["location"]).query["code"]
    await app.convert_manifest(github.create_user_client(), code)


async def test_every_route_conforms_to_description(description, local_github, github, open_as_app):
    exchanges = []

    async def record_exchange(request, apply):
        response = apply()
        exchanges.append((request, response))
        return response

    local_github.inject(record_exchange, times=None)
    await call_every_route(local_github, github, open_as_app)

    assert {
        (request.method, request.path_template)
        for request, response in exchanges
        if response.status < 300
    } == set(ROUTES)
    for request, response in exchanges:
        operation = description["paths"][request.path_template][request.method.lower()]
        definition = operation["responses"][str(response.status)]
        if "$ref" in definition:
            definition = description["components"]["responses"][definition["$ref"].split("/")[-1]]
        assert find_schema_errors(description, definition, response.data) == [], (
            request.path_template
        )
        if request.data:
            assert find_schema_errors(description, operation["requestBody"], request.data) == [], (
                request.path_template
            )
        parameter_names = {
            description["components"]["parameters"][item["$ref"].split("/")[-1]]["name"]
            if "$ref" in item
            else item["name"]
            for item in operation.get("parameters", [])
        }
        assert set(request.url.query) <= parameter_names, request.path_template


def test_validation_reports_missing_field(description, local_github):
    definition = description["paths"]["/app"]["get"]["responses"]["200"]
    data = local_github.serializer.dump_app(local_github.app)
    del data["permissions"]
    assert find_schema_errors(description, definition, data)
