"""Training `nacc` with CTC."""
