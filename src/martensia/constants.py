"""Physical constants."""

ZERO_CELSIUS = 273.15
