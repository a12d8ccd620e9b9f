"""Training, the only part of the package that imports torch."""
