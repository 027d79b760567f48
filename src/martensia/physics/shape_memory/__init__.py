"""A shape-memory polycrystal under load. docs/load.md derives it."""
