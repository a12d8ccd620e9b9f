"""Scoring engines and baselines against reference summaries."""
