"""Extends the demo's fake GitHub with authorization, validation, rate limits and faults."""
