"""Training and evaluation of the selection adapter."""
