"""Engines propose candidates, best first; the summarizer decides."""
