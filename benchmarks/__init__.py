"""Measurements and long trials. Run each from the checkout: `python -m benchmarks.NAME`."""
