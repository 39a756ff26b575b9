"""What people do on GitHub during the run, and what each of them must find at its end."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from issuesmith.github.client import PAGE_SIZE
from issuesmith.github.markers import has_marker
from issuesmith_cli.demo.fake_github.webhooks import Delivery
from issuesmith_features.summaries.limits import MAX_REPOSTS_PER_ISSUE
from issuesmith_features.templates.spec import TEMPLATE_BRANCH
from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_github import faults
from tests.support.fake_github.history import list_ancestors
from tests.support.job_fixtures import OWN_TEMPLATE, REPORT, SETTINGS
from tests.support.triage import generate_words

OWNERS = 4
REPEATED_SHARE = 0.2
EDITS_PER_FLOOD = 120  # Queued edits are handled together, so a short flood causes few reposts.


@dataclass(frozen=True)
class Effect:
    """`count` must come to exactly one."""

    name: str
    count: Callable[[], int]


class Traffic:
    def __init__(self, github, rng: random.Random, redis):
        self.effects: list[Effect] = []
        self.repeats = 0
        self._github = github
        self._rng = rng
        self._redis = redis
        self._repositories = [
            create_installed_repository(github, f"owner{n}/app") for n in range(OWNERS)
        ]
        self._unedited = []
        self._pending_edits = []
        self._trackers = []

    def send_event(self):
        weights = {
            self._open_issue: 70,
            self._add_version: 10 if self._unedited else 0,
            self._request_summary: 10,
            self._install: 5,
            self._install_tracker: 1 if self._trackers else 20,
            self._refile_issue: 10 if self._trackers else 0,
            self._request_templates: 5,
            self._push_during_revision: 3,
            self._start_edit_flood: 0 if self._pending_edits else 3,
        }
        (event,) = self._rng.choices(list(weights), list(weights.values()))
        if self._pending_edits:
            issue, body = self._pending_edits.pop(0)
            self._github.edit_issue(issue, body=body)
        event()
        self._github.webhooks.flush()
        if self._rng.random() < REPEATED_SHARE:
            self._repeat_delivery(self._github.webhooks.deliveries[-1])

    def _repeat_delivery(self, delivery):
        """Half of the repeats have a new GUID, so that only the jobs can tell."""
        self.repeats += 1
        if self._rng.random() < 0.5:
            self._github.redeliver(delivery)
        else:
            again = Delivery(event=delivery.event, payload=delivery.payload)
            self._github.webhooks.send(self._github.app, again)

    def _open_issue(self):
        issue = open_report(self._github, self._rng.choice(self._repositories))
        self._unedited.append(issue)
        self._expect_effect("summary", issue, lambda: len(self._list_summaries(issue)))

    def _add_version(self):
        issue = self._unedited.pop()
        self._github.edit_issue(issue, body=f"{REPORT}\n### Version\n\n7.31.4\n")
        self._expect_effect(
            "update", issue, lambda: any("7.31.4" in s for s in self._list_summaries(issue))
        )

    def _request_summary(self):
        issue = self._post_command("/summarize", self._rng.choice(self._repositories))
        self._expect_effect("asked summary", issue, lambda: len(self._list_summaries(issue)))

    def _install(self):
        repository = self._create_bare_repository()
        self._github.install(repository)
        self._expect_pull_request(repository)

    def _install_tracker(self):
        """Install on a repository whose index takes two pages, and that has labels applied."""
        repository = self._create_bare_repository({SETTINGS: "labels: apply", **OWN_TEMPLATE})
        repository.labels.append("bug")
        for seed in range(1, PAGE_SIZE + 11):
            title = f"[Bug] {generate_words(-seed, 4)}"
            self._github.open_issue(repository, title, generate_words(seed, 12))
        installation = self._github.install(repository)
        self._trackers.append(repository)

        def is_fully_indexed():
            pattern = f"*:{installation.id}:{repository.id}:index-*-order"
            client = self._redis.client
            keys = {key for name in client.keys(pattern) for key in client.zrange(name, 0, -1)}
            return set(map(str, repository.issues)) <= keys

        self.effects.append(Effect(f"index of {repository.full_name}", is_fully_indexed))

    def _refile_issue(self):
        """Copy an issue of the newest page, which is searched even before the index is complete."""
        repository = self._rng.choice(self._trackers)
        original = repository.issues[PAGE_SIZE + self._rng.randrange(1, 11)]
        issue = self._github.open_issue(repository, original.title, original.body)

        def count_hints():
            return sum("**Possible duplicates:**" in text for text in self._list_summaries(issue))

        self._expect_effect("duplicate hint", issue, count_hints)
        self._expect_effect("label", issue, lambda: len(issue.events))

    def _request_templates(self):
        repository = self._create_bare_repository(
            {".github/issuesmith.yml": "templates: {mode: command}"}
        )
        self._github.install(repository)
        issue = self._post_command("/generate-template", repository)
        self._expect_effect("reply", issue, lambda: len(get_bot_comments(self._github, issue)))
        self._expect_pull_request(repository)

    def _push_during_revision(self):
        """A maintainer pushes to the template branch just before the bot updates it."""
        repository = self._create_bare_repository(
            {".github/issuesmith.yml": "templates: {mode: command}"}
        )
        self._github.install(repository)
        pushed_commits = []

        def push_commit():
            sha = self._github.push(repository, {"NOTES": "Reviewed"}, branch=TEMPLATE_BRANCH)
            pushed_commits.append(sha)

        def count_preserved_commits():
            head = repository.branches.get(TEMPLATE_BRANCH)
            return sum(sha in list_ancestors(repository.objects, head) for sha in pushed_commits)

        endpoint = f"PATCH /repos/{repository.full_name}/git/refs/*"
        with self._github.lock:
            self._github.inject(faults.run_before(push_commit), endpoint)
            # Ahead of the API faults, because the earliest matching injection wins.
            self._github.injections.insert(0, self._github.injections.pop())
        for arguments in ("ask for the GPU model", "--format markdown"):
            issue = self._post_command(f"/generate-template {arguments}", repository)
        self._expect_effect("maintainer's commit", issue, count_preserved_commits)
        self._expect_pull_request(repository)

    def _start_edit_flood(self):
        """Replace a quoted host name once for each of the next `EDITS_PER_FLOOD` events."""
        hosts = [f"node{index}.intra.example" for index in range(EDITS_PER_FLOOD + 1)]
        bodies = [REPORT.replace("export stops", f"export on {host} stops") for host in hosts]
        repository = self._rng.choice(self._repositories)
        issue = self._github.open_issue(repository, "Export problem", bodies[0])
        self._pending_edits = [(issue, body) for body in bodies[1:]]

        def is_removed_text_withdrawn():
            removed_hosts = [host for host in hosts if host not in issue.body]
            return not any(
                host in text for host in removed_hosts for text in self._list_summaries(issue)
            )

        def count_repost_allowances():
            """Return 0 for no comment, 1 within the repost limit, and more beyond it."""
            payloads = [d.payload for d in self._github.webhooks.deliveries]
            comment_ids = {
                payload["comment"]["id"]
                for payload in payloads
                if "comment" in payload and payload["issue"]["id"] == issue.id
            }
            return math.ceil(len(comment_ids) / (1 + MAX_REPOSTS_PER_ISSUE))

        self._expect_effect("withdrawal after an edit flood", issue, is_removed_text_withdrawn)
        self._expect_effect("comments within the repost limit", issue, count_repost_allowances)

    def _post_command(self, text, repository):
        """On a maintainer's own issue, which gets nothing unasked."""
        issue = self._github.open_issue(repository, "Export problem", REPORT, user=repository.owner)
        self._github.add_comment(issue, text, user=repository.owner)
        return issue

    def _create_bare_repository(self, files=None):
        return self._github.add_repository(f"newcomer{len(self.effects)}/app", files)

    def _list_summaries(self, issue):
        return [c.body for c in get_bot_comments(self._github, issue) if has_marker(c.body)]

    def _expect_effect(self, what, issue, count):
        self.effects.append(Effect(f"{what} on {issue.repository.full_name}#{issue.number}", count))

    def _expect_pull_request(self, repository):
        name = f"pull request in {repository.full_name}"
        self.effects.append(Effect(name, lambda: len(repository.pulls)))
