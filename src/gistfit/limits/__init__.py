"""How length is counted, and how much room is left."""
