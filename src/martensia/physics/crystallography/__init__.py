"""Geometry of the B2 to B19 and B19′ transformations."""
