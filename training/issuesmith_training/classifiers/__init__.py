"""Fitting of the small linear models and word lists that ship as data files."""
