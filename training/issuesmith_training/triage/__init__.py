"""Trains and evaluates the models for duplicates and labels."""
