"""Compatibility with the released commit 5d834e0.

The files in `fixtures/` were recorded by running that commit against the fake GitHub. Never edit
them to make a test pass: add an alias or a migration to the product instead.
"""
