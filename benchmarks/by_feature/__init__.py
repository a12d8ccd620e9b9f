"""The parts of `breadth.py`."""
