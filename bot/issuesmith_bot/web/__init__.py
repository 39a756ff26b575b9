"""The operator's pages: set-up, playground, status and metrics."""
