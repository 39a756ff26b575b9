"""The fake GitHub of the tests."""

import random
import secrets
from dataclasses import replace

from issuesmith.github.auth import AppCredentials
from issuesmith_cli.demo.fake_github.server import DemoGitHub, atomic
from issuesmith_cli.demo.fake_github.state import LabelEvent, format_timestamp, generate_id
from issuesmith_cli.demo.fake_github.webhooks import Delivery
from tests.support.fake_github.api import build_api_routes
from tests.support.fake_github.faults import Injection
from tests.support.fake_github.history import diff_commits, find_merge_base
from tests.support.fake_github.registration import build_registration_routes
from tests.support.fake_github.serializer import CompleteSerializer
from tests.support.fake_github.state import Token


class FakeGitHub(DemoGitHub):
    """Set `app.webhook_url` to receive events; until then each is listed as failed."""

    def __init__(self):
        super().__init__()
        self.serializer = CompleteSerializer(self.web_url)
        self.injections = []
        self.manifest_codes = {}
        self.tokens = {}
        self.rate_limits = {}
        self.calls = []
        self.hourly_limit = 5000
        self.token_ttl_seconds = 3600.0
        self.tree_limit = 100_000

    @property
    def credentials(self):
        return AppCredentials(str(self.app.id), self.app.private_key)

    def build_routes(self):
        return build_api_routes(self) + build_registration_routes(self)

    def inject(self, fault, on="*", *, skip=0, times=1, chance=1.0, seed=0):
        """Apply `fault` to requests that match `on`, such as `POST */comments`, after `skip`.

        `times=None` is unlimited. If several injections match a request, the earliest applies.
        """
        injection = Injection(
            fault=fault, on=on, skip=skip, times=times, chance=chance, rng=random.Random(seed)
        )
        self.injections.append(injection)
        return injection

    @atomic
    def create_personal_token(self, login):
        token = f"ghp_{secrets.token_hex(18)}"
        self.tokens[token] = Token(login=login)
        return token

    @atomic
    def redeliver(self, delivery):
        attempt = Delivery(
            guid=delivery.guid, event=delivery.event, payload=delivery.payload, redelivery=True
        )
        self.webhooks.send(self.app, attempt)

    @atomic
    def install(self, *repositories):
        """Install the App on `repositories`, or add them to their owner's installation."""
        for installation in self.installations.values():
            if installation.account == repositories[0].owner:
                installation.repositories += repositories
                self._send_selection_event(installation, "added", repositories)
                return installation
        return super().install(*repositories)

    @atomic
    def remove_repositories(self, installation, *repositories):
        installation.repositories = [
            repository for repository in installation.repositories if repository not in repositories
        ]
        self._send_selection_event(installation, "removed", repositories)

    @atomic
    def uninstall(self, installation):
        del self.installations[installation.id]
        self.tokens = {
            key: token for key, token in self.tokens.items() if token.installation != installation
        }
        self._send_status_event(installation, "deleted")

    @atomic
    def suspend(self, installation, suspended=True):
        installation.suspended = suspended
        self._send_status_event(installation, "suspend" if suspended else "unsuspend")

    @atomic
    def rename_repository(self, repository, full_name):
        repository.former_names.append(repository.full_name)
        repository.full_name = full_name

    @atomic
    def edit_issue(self, issue, *, title=None, body=None):
        changes = {}
        for name, text in {"title": title, "body": body}.items():
            if text is not None:
                changes[name] = {"from": getattr(issue, name) or ""}
                setattr(issue, name, text)
        self.send_issue_event(issue, "edited", issue.user, changes=changes)

    @atomic
    def label_issue(self, issue, name, *, user=None):
        issue.labels.append(name)
        self._send_label_event(issue, "labeled", name, user or issue.repository.owner)

    @atomic
    def unlabel_issue(self, issue, name):
        issue.labels.remove(name)
        self._send_label_event(issue, "unlabeled", name, issue.repository.owner)

    @atomic
    def close_issue(self, issue, reason="completed"):
        """Close an issue, or a pull request without merging it."""
        issue.state, issue.state_reason = "closed", reason
        self.send_issue_event(issue, "closed", issue.repository.owner)

    @atomic
    def reopen_issue(self, issue):
        issue.state, issue.state_reason = "open", "reopened"
        self.send_issue_event(issue, "reopened", issue.repository.owner)

    @atomic
    def lock_issue(self, issue):
        issue.locked = True
        self.send_issue_event(issue, "locked", issue.repository.owner)

    @atomic
    def delete_issue(self, issue):
        issue.deleted = True
        self.send_issue_event(issue, "deleted", issue.repository.owner)

    @atomic
    def transfer_issue(self, issue, target):
        moved = replace(issue, id=generate_id(), repository=target, number=len(target.issues) + 1)
        moved.comments = [replace(comment, issue=moved) for comment in issue.comments]
        target.issues[moved.number] = issue.moved_to = moved
        for subject, action, prefix, counterpart in (
            (issue, "transferred", "new", moved),
            (moved, "opened", "old", issue),
        ):
            changes = {
                f"{prefix}_issue": self.serializer.dump_issue(counterpart),
                f"{prefix}_repository": self.serializer.dump_repository(counterpart.repository),
            }
            self.send_issue_event(subject, action, target.owner, changes=changes)
        return moved

    @atomic
    def edit_comment(self, comment, body):
        changes = {"body": {"from": comment.body}}
        comment.edit_history.append(comment.body)
        comment.body, comment.updated_at = body, format_timestamp()
        self.send_comment_event(comment, "edited", comment.user, changes=changes)

    @atomic
    def delete_comment(self, comment, *, user):
        comment.issue.comments.remove(comment)
        self.send_comment_event(comment, "deleted", user)

    @atomic
    def merge_pull(self, pull):
        """Create a merge commit. In a conflict, the pull request's file is kept."""
        repository, objects = pull.repository, pull.repository.objects
        base = repository.branches[pull.base]
        merge_base = find_merge_base(objects, base, pull.head_sha) or base
        changes = diff_commits(objects, merge_base, pull.head_sha)
        tree = objects.add_tree(objects.commits[base].tree, changes)
        parents = (base, pull.head_sha)
        commit = objects.add_commit(tree, parents, pull.title, repository.owner, format_timestamp())
        self.move_branch(repository, pull.base, commit.sha)
        pull.merged = True
        self.close_issue(pull)

    @atomic
    def delete_branch(self, repository, branch):
        del repository.branches[branch]
        for pull in repository.pulls:
            if pull.head == branch and pull.state == "open":
                self.close_issue(pull)

    def _send_label_event(self, issue, action, name, user):
        issue.events.append(LabelEvent(action=action, label=name, user=user))
        label = self.serializer.dump_label(issue.repository, name)
        self.send_issue_event(issue, action, user, label=label)

    def _send_status_event(self, installation, action):
        names = list(map(self.serializer.dump_repository_name, installation.repositories))
        self.send_installation_event(installation, "installation", action, repositories=names)

    def _send_selection_event(self, installation, action, repositories):
        fields = {
            "repository_selection": "selected",
            "repositories_added": [],
            "repositories_removed": [],
            f"repositories_{action}": list(map(self.serializer.dump_repository_name, repositories)),
        }
        self.send_installation_event(installation, "installation_repositories", action, **fields)
