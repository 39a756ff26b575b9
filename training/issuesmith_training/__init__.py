"""Offline work: collecting data, training adapters and scoring them."""
