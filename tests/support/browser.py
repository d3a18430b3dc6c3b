"""Fixtures: a real Chromium."""
