"""Shortening every row of a file."""
