"""Expiring state for jobs, in Redis or in memory."""
