"""Searching a whole picture: scales, tiles, closer looks and merging."""
