"""Search compositions for alloys that meet a specification."""
