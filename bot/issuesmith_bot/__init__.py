"""The receiver: webhooks in, jobs out."""
