"""Selects the templates for a repository and the fields of each."""
