"""The fault run: events through real processes that are killed, to a GitHub that misbehaves."""
