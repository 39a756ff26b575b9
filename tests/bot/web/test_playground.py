from unittest import mock

import pytest

from issuesmith.issues.schema import Issue
from issuesmith.jobs import Queue
from issuesmith.state.keys import DAY
from issuesmith_bot.web.playground import EXAMPLES
from issuesmith_bot.web.playground_form import parse_form, serialize_form
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_models.engines.base import GenerationParams
from tests.bot.web.conftest import read_page_text
from tests.support.inline import InlineApp

REPORT = EXAMPLES["comment"]["Bug report"]


@pytest.fixture
async def workers(local_github, store, store_settings):
    """Workers with no App credentials."""
    workers = InlineApp(local_github, store, store_settings)
    workers.configure(github_api_url=local_github.api_url)
    yield workers
    await workers.close()
    assert local_github.calls == []


@pytest.fixture
async def run_playground(create_client, workers):
    client = await create_client()

    async def run(kind, form):
        queued = await client.post(f"/playground/{kind}", data=form)
        assert "Waiting for a model worker" in await read_page_text(queued)
        await workers.run_until_idle()
        return await read_page_text(await client.get(queued.url.path))

    return run


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in EXAMPLES for name in EXAMPLES[k]])
async def test_examples_run_and_round_trip_through_form(run_playground, workers, kind, name):
    assert "The worker took" in await run_playground(kind, EXAMPLES[kind][name])
    assert [outcome.status for outcome in await workers.get_history()] == ["done"]
    playground_request = parse_form(kind, EXAMPLES[kind][name])
    assert parse_form(kind, serialize_form(playground_request)) == playground_request


async def test_comment_matches_pipeline_output(run_playground, workers):
    page = await run_playground("comment", REPORT | {"body": REPORT["body"].replace("\n", "\r\n")})
    outcome = summarize_issue(
        SummaryRequest(Issue(**REPORT), options=SummaryOptions()), models=workers.models
    )
    assert " ".join(outcome.comment.split()) in page


async def test_skip_reason_is_shown(run_playground):
    page = await run_playground("comment", EXAMPLES["comment"]["Short issue"])
    assert "The App would skip this issue: the issue is short enough" in page


async def test_fields_map_to_value_empty_or_mask(run_playground, workers):
    engine = workers.models.template_writer.engine
    form = {"name": "Crash", "title": " ", "labels": "x", "labels_empty": "on", "assignees": "a, b"}
    with mock.patch.object(engine, "generate", wraps=engine.generate) as generate:
        page = await run_playground(
            "template", form | {"temperature": "0.7", "max_tokens": "99", "seed": ""}
        )
    (prompt,), decoding = generate.call_args_list[0].args
    assert prompt.user.startswith(
        "name: Crash\nabout: <|MASK|>\ntitle: <|MASK|>\nlabels: <|EMPTY|>\nassignees: a, b\n"
    )
    assert decoding == GenerationParams(max_tokens=99, temperature=0.7)
    assert "crash.md" in page


@pytest.mark.parametrize(
    ("kind", "form", "expected"),
    [
        ("comment", {"body": " \r\n"}, "Issue is required."),
        ("comment", {"body": "x" * 65_537}, "Issue should have at most 65536 characters."),
        ("template", {"name": "Bug"}, "Name should have at least 4 characters."),
        ("template", {"temperature": "nan"}, "Temperature should be less than or equal to 2."),
        ("template", {"max_tokens": "9999"}, "Max tokens should be less than or equal to 1024."),
        ("template", {"headlines": "\n".join(map(str, range(21)))}, "at most 20 items, not 21."),
        ("template", {"headline_style": "x"}, "Headline style should be"),
        ("repository", {}, "Repository is required."),
        ("repository", {"name": "a/b", "paths": "a\n" + "x" * 257}, "Files: item 2 should have"),
    ],
)
async def test_invalid_input_names_field_label_and_is_not_queued(
    create_client, store, kind, form, expected
):
    response = await (await create_client()).post(f"/playground/{kind}", data=form)
    assert response.status == 400
    assert expected in await read_page_text(response)
    assert await store.outbox.get_queue_length(Queue.MODEL) == 0


async def test_rejected_arguments_are_shown_and_not_dead_lettered(run_playground, store):
    assert "The options are" in await run_playground(
        "repository", {"name": "a/b", "arguments": "--colour"}
    )
    assert await store.outbox.list_dead_letters() == []


async def test_dead_lettered_run_shows_its_error(run_playground, workers):
    with mock.patch.object(workers.models.selector, "select", side_effect=MemoryError):
        assert "This run failed: it failed with MemoryError" in await run_playground(
            "comment", REPORT
        )


async def test_submission_is_stored_in_one_expiring_key(create_client, workers, store):
    client = await create_client()
    done = await client.post("/playground", data=REPORT)
    (key,) = await store.redis.keys("*:trial:*")
    assert 0 < await store.redis.ttl(key) <= DAY
    assert "tidesync" not in (await store.outbox.list_unfinished_jobs())[0].message
    await store.redis.expire(key, 100)
    await workers.run_until_idle()
    assert 0 < await store.redis.ttl(key) <= 100
    assert await store.redis.keys("*:draft:*") == []

    late = await client.post("/playground", data=REPORT)
    await store.redis.delete(*await store.redis.keys("*:trial:*"))
    assert (await workers.run_until_idle())[-1].reason == "its input has expired"
    assert [(await client.get(each.url.path)).status for each in (done, late)] == [404, 404]


async def test_repository_with_templates_gets_no_pull_request(run_playground):
    form = {"name": "a/b", "paths": ".github/ISSUE_TEMPLATE/bug.yml"}
    assert "would open no pull request" in await run_playground("repository", form)
    page = await run_playground("repository", form | {"arguments": "docs"})
    assert "documentation.yml" in page


async def test_markdown_preview_shows_guidance_comments(run_playground):
    page = await run_playground("repository", {"name": "a/b", "arguments": "bug --format markdown"})
    assert (
        page.count("<!-- The shortest steps that show the problem. -->") == 2
    )  # Preview and source.
