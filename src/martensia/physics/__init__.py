"""Physical models: arrays in, arrays out."""
