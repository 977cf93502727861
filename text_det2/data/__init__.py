"""Data sets, and training samples made from them."""
