"""`issuesmith demo`: the whole App against a local GitHub."""
