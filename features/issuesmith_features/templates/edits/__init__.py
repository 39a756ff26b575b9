"""Parses `/generate-template` requests and applies their edits to planned forms."""
