"""A repository with the App on it, and reports that are worth a comment."""

from tests.support.job_fixtures import OWN_TEMPLATE, REPORT


def create_installed_repository(github, full_name="acme/widget"):
    """It has a template of its own, so the install brings no pull request."""
    repository = github.add_repository(full_name, OWN_TEMPLATE)
    github.install(repository)
    return repository


def open_report(github, repository, title="Export problem"):
    return github.open_issue(repository, title, REPORT)


def get_bot_comments(github, issue):
    return issue.get_comments_by(github.app.login)
