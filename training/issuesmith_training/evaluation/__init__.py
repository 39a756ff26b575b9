"""Metrics, cached generation and score files that all evaluations share."""
