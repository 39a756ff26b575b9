"""The domain of issuesmith: reports, comments, templates and GitHub, with no model in it."""
