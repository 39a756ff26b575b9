"""The `issuesmith` command."""
