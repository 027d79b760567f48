"""Compositions, element tables and the descriptors made from them."""
