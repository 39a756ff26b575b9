"""Prompts, engines and the shipped adapters."""
