"""Builds a repository snapshot from GitHub, a local directory or exported issues."""
