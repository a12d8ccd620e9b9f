"""`compress`, with the `rewrite` model choosing among its chains."""
