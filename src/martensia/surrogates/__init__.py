"""Tabular model families and their portable form."""
