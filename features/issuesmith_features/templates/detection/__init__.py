"""Detects a repository's project type, ecosystem and commands."""
