"""The checks of `issuesmith doctor`."""
