"""Reads the fixtures, and restores the recorded Redis and GitHub state."""

import json
import re
import time
from pathlib import Path

FIXTURES = Path(__file__).with_name("fixtures")
KEY_PREFIX = "issuesmith:v1:"
HOUR = 3600


def read_fixture(name):
    return (FIXTURES / name).read_text(encoding="utf-8")


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


NAMES = json.loads(read_fixture("names.json"))
GITHUB_STATE = json.loads(read_fixture("github.json"))


def shift_timestamps(text):
    """Move the recording's Unix times, in seconds or milliseconds, into the past two hours."""
    recorded_at = GITHUB_STATE["recorded_at"]
    hours = int(time.time() - recorded_at) // HOUR - 1

    def shift_seconds(match):
        seconds = int(match[0])
        return str(seconds + hours * HOUR if abs(seconds - recorded_at) < 2 * HOUR else seconds)

    text = re.sub(r"(?<![\w.])\d{10}(?=(?:\d{3})?\b)", shift_seconds, text)
    return re.sub(r"(?<=:hour:)\d+", lambda match: str(int(match[0]) + hours), text)


def restore_redis(client):
    """Write every recorded key but the locks, which a restart outlasts."""
    writers = {
        "string": client.set,
        "hash": lambda key, value: client.hset(key, mapping=value),
        "list": lambda key, value: client.rpush(key, *value),
        "set": lambda key, value: client.sadd(key, *value),
        "zset": client.zadd,
    }
    for row in parse_json_lines(shift_timestamps(read_fixture("redis.jsonl"))):
        if not row["key"].startswith(f"{KEY_PREFIX}lock:"):
            writers[row["type"]](row["key"], row["value"])
            if row["ttl"] > 0:
                client.expire(row["key"], row["ttl"])


def restore_github(github):
    """Recreate the recorded repositories with their ids. Returns the issues by title."""
    repositories, issues = [], {}
    for recorded in GITHUB_STATE["repositories"]:
        repository = github.add_repository(
            recorded["full_name"],
            recorded["files"],
            id=recorded["id"],
            collaborators={"maria": "write"},
        )
        repositories.append(repository)
        issues |= {
            row["title"]: _restore_issue(github, repository, row) for row in recorded["issues"]
        }
    # The `installation` event was delivered before the recording.
    webhook_url, github.app.webhook_url = github.app.webhook_url, ""
    installation = github.install(*repositories)
    github.app.webhook_url = webhook_url
    installation.id = GITHUB_STATE["installation_id"]
    github.installations = {installation.id: installation}
    return issues


def _restore_issue(github, repository, row):
    title, body, user = row["title"], row["body"], row["user"]
    if "head" in row:
        github.push(repository, row["files"], branch=row["head"], user=user, message=row["message"])
        issue = github.open_pull(repository, row["head"], user=user, title=title, body=body)
    else:
        issue = github.open_issue(repository, title, body, user=user)
    for comment in row["comments"]:
        github.add_comment(issue, comment["body"], user=comment["user"]).id = comment["id"]
    return issue
