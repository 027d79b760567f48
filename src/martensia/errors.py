"""The one exception that users are meant to see."""


class MartensiaError(ValueError):
    """Bad input or a refused request. The message is one line that names the cause."""
