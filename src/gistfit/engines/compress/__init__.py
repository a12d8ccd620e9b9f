"""The default engine: the best chain of source words that fits."""
