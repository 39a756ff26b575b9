import json
import secrets

import pytest

from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith_cli.demo.fake_github.state import Installation
from tests.support.fake_github.state import Token
from tests.support.job_fixtures import PROJECT


class Workflow:
    """A repository with the Action, on which the App is not installed."""

    def __init__(self, github, directory):
        self.github, self.directory = github, directory
        self.repository = github.add_repository(
            "acme/tally", PROJECT, collaborators={"maria": "write"}
        )
        self.permissions = dict(github.app.permissions)
        self._last_event = None
        self._send_event, github.send_event = github.send_event, self._record_event

    def build_variables(self, event_name=None):
        """Return the runner's variables for `event_name`, or for the last user's action."""
        event_name, payload = (event_name, {}) if event_name else self._last_event
        event_path, summary_path = self.directory / "event.json", self.directory / "summary.md"
        event_path.write_text(json.dumps(payload))
        summary_path.write_text("")
        installation = Installation(
            account="acme", repositories=[self.repository], permissions=self.permissions
        )
        token = f"ghs_{secrets.token_hex()}"
        self.github.tokens[token] = Token(login=ACTIONS_LOGIN, installation=installation)
        return {
            "GITHUB_TOKEN": token,
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(event_path),
            "GITHUB_REPOSITORY": self.repository.full_name,
            "GITHUB_REPOSITORY_ID": str(self.repository.id),
            "GITHUB_STEP_SUMMARY": str(summary_path),
        }

    def _record_event(self, repository, event_name, sender, fields):
        self._send_event(repository, event_name, sender, fields)
        if sender != ACTIONS_LOGIN:  # A workflow's writes start no workflow.
            payload = fields | {
                "repository": self.github.serializer.dump_repository(repository),
                "sender": self.github.serializer.dump_user(sender),
            }
            self._last_event = event_name, payload


@pytest.fixture
def workflow(local_github, tmp_path):
    return Workflow(local_github, tmp_path)
