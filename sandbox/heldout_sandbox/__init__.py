"""Runs untrusted code. Knows nothing of challenges, scores or users."""
