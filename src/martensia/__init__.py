"""Learn material models from data and carry them across scales, with every step tracked."""

__version__ = "0.1.0"
