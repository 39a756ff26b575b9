"""GitHub's rules for issue forms, Markdown templates and `config.yml`."""
