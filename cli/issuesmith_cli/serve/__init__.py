"""`issuesmith serve`: the receiver, the workers and a private Redis, kept running as one."""
