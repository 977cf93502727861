"""Shapes as NumPy arrays of x, y points, with y pointing down."""
