"""One adapter that is told how many characters remain, and a search that keeps to them."""
