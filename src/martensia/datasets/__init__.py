"""Sources, curation, hold-out and the tables that targets learn from."""
