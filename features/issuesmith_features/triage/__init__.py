"""Duplicate search and label suggestion."""
