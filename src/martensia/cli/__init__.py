"""Commands and configuration loading."""
