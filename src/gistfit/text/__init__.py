"""Cleaning, sentences and words, all with offsets."""
