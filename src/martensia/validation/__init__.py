"""Folds, metrics, applicability domain and the gate."""
