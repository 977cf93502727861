"""Trunks, and the pyramids over them."""
