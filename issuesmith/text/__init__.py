"""Text processing that is independent of issues and templates."""
