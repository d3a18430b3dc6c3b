"""Heldout: auto-graded machine-learning challenges."""
