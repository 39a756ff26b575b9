"""The permissions and webhook events that the App requires."""

from collections.abc import Mapping

# Permission name to its level and purpose.
REQUIRED_PERMISSIONS = {
    "issues": ("write", "Read issues, and post the summary comment"),
    "contents": ("write", "Read a few files, and push the branch with the templates"),
    "pull_requests": ("write", "Open the pull request with the templates"),
    "metadata": ("read", "Read repository metadata, and check who may run commands"),
}
REQUIRED_EVENTS = ("issues", "issue_comment", "pull_request")

_LEVELS = ("read", "write", "admin")


def find_missing_permissions(granted: Mapping[str, str]) -> list[str]:
    """Return each required permission that `granted` does not cover, as `name: level`."""
    return [
        f"{name}: {level}"
        for name, (level, _) in REQUIRED_PERMISSIONS.items()
        if granted.get(name) not in _LEVELS[_LEVELS.index(level) :]
    ]
