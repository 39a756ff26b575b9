"""Fetching reports from GitHub and Bugzilla, to train on."""
