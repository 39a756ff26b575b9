"""GitHub's REST API: an authenticated, retrying client, and one module for each API area."""
