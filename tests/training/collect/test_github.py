import os
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from issuesmith.errors import IssuesmithError
from issuesmith.github.errors import BadCredentials
from issuesmith_training.rows import read_jsonl
from issuesmith_training.summary.reports import read_reports
from tests.support.fake_github import faults

PAGES = "GET */issues"


def add(local_github, name, issues, **fields):
    repository = local_github.add_repository(name, **fields)
    for number in range(1, issues + 1):
        local_github.open_issue(repository, f"Fault {number}", "It fails.", labels=["bug"])
    return repository


def numbers(rows):
    return [row["number"] for row in rows]


def test_all_pages_without_pull_requests(local_github, collect, out):
    repository = add(local_github, "acme/app", 120)
    local_github.push(repository, {"a": "b"}, branch="fix")
    local_github.open_pull(repository, "fix", user="ada")
    local_github.close_issue(local_github.open_issue(repository, "Zoë's fault", None, user=None))
    rows = collect("acme/app")
    assert numbers(rows) == [122, *range(120, 0, -1)]
    assert rows[0] == {
        "tracker": "github",
        "repo": "acme/app",
        "number": 122,
        "title": "Zoë's fault",
        "body": "",
        "labels": [],
    }
    assert list(read_reports(out))[1].labels == ("bug",)
    assert list(out.parent.iterdir()) == [out]


def test_organisation_with_a_limit_for_each_repository(local_github, collect, tmp_path):
    add(local_github, "acme/app", 3)
    add(local_github, "acme/lib", 1)
    add(local_github, "acme/site", 1, has_issues=False)
    add(local_github, "other/app", 1)
    rows = collect("acme", "acme/app", limit=2, out=tmp_path / "plain.jsonl")
    assert [(row["repo"], row["number"]) for row in rows] == [
        ("acme/app", 3),
        ("acme/app", 2),
        ("acme/lib", 1),
    ]


@pytest.mark.parametrize("path", ["acme", "orgs/acme", "acme/app.git", "acme/app/issues?q=is:open"])
def test_github_url_is_accepted(local_github, collect, path):
    add(local_github, "acme/app", 1)
    assert numbers(collect(f"{local_github.api_url.removesuffix('/api/v3')}/{path}")) == [1]


def test_issue_opened_meanwhile_makes_no_duplicate(local_github, collect):
    repository = add(local_github, "acme/app", 101)
    opens = faults.run_after(lambda: local_github.open_issue(repository, "New", ""))
    local_github.inject(opens, PAGES)
    assert numbers(collect("acme/app")) == list(range(101, 0, -1))


def test_rate_limits_and_faults_are_waited_out(local_github, collect, waits):
    add(local_github, "acme/app", 101)
    local_github.inject(faults.respond_with(429, "rate limit", {"retry-after": "7"}), PAGES)
    local_github.inject(
        faults.respond_with(403, "You have exceeded a secondary rate limit"), PAGES, times=2
    )
    local_github.inject(faults.respond_with(502), PAGES, skip=1, times=3)
    assert len(collect("acme/app")) == 101
    assert waits == [7, 60, 120, 1]


def test_it_resumes_after_a_kill(local_github, out):
    add(local_github, "acme/app", 201)
    arguments = [sys.executable, "-m", "issuesmith_cli", "collect", "acme/app", "--out", str(out)]
    environment = {"PATH": os.environ["PATH"], **local_github.environment}
    reached, killed = threading.Event(), threading.Event()
    local_github.inject(faults.run_before(lambda: (reached.set(), killed.wait(60))), PAGES, skip=2)
    with subprocess.Popen(arguments, env=environment) as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    assert not out.exists()
    with out.with_name(f"{out.name}.partial").open("a") as journal:
        journal.write('{"project": "acme/app", "rows": [{"tra')

    pages = local_github.inject(faults.run_before(lambda: None), PAGES, times=None)
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=True)
    assert "Resuming after 200 reports" in done.stderr
    assert numbers(read_jsonl(out)) == list(range(201, 0, -1))
    assert pages.trigger_count == 1


def test_stopped_collection_is_not_mixed_with_another(local_github, collect):
    add(local_github, "acme/app", 101)
    local_github.inject(faults.respond_with(401, "Bad credentials"), PAGES, skip=1)
    with pytest.raises(BadCredentials):
        collect("acme/app")
    with pytest.raises(IssuesmithError, match="other arguments"):
        collect("acme/other")
    assert len(collect("acme/app")) == 101


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("acme/typo", {}, "GitHub has no acme/typo"),
        ("nobody", {}, "GitHub has no nobody"),
        ("acme/quiet", {}, "No report was found"),
        ("a b", {}, "not a repository"),
        ("bugs.example.org", {}, "Put https://"),
        ("ftp://127.0.0.1/", {}, "https://HOST"),
        ("acme/quiet", {"products": ["Core"]}, "is for Bugzilla"),
    ],
)
def test_invalid_input_is_reported_and_writes_nothing(
    local_github, collect, out, source, options, message
):
    add(local_github, "acme/quiet", 0)
    with pytest.raises(IssuesmithError, match=message):
        collect(source, **options)
    assert not list(out.parent.iterdir())


def test_output_is_guarded(local_github, collect, out):
    add(local_github, "acme/app", 1)
    with pytest.raises(IssuesmithError, match="must end in"):
        collect("acme/app", out=out.with_name("reports.csv"))
    with FileLock(f"{out}.lock"), pytest.raises(IssuesmithError, match="Another collection"):
        collect("acme/app")
    collect("acme/app")
    with pytest.raises(IssuesmithError, match="exists"):
        collect("acme/app")
