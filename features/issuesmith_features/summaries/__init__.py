"""The summary comment: when to speak, and what to say."""
