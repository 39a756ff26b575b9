"""Redis key prefixes, and the keys that have no TTL."""

HOUR = 3600
DAY = 24 * HOUR

# The format version of all stored state. A change of format takes a new prefix.
PREFIX = "issuesmith:v1:"

# Celery's lists: one for each queue and priority, named `<queue>` or `<queue>:<priority>`.
CELERY_PREFIX = f"{PREFIX}celery:"

# Patterns, below the prefix, and the reason for each.
WITHOUT_EXPIRY = {
    "job:*": "an accepted job is kept until it is finished or dead-lettered",
    "due": "the unfinished job ids; deleted when empty",
    "backlog:*": "an installation's unfinished job ids; deleted when empty",
    "celery:*": "the queues, which workers empty, and their fixed routing table",
    "paused": "set until `issuesmith jobs resume`",
    "totals": "a fixed number of counters that name no repository",
}
