"""Turns a folder into an immutable, content-hashed challenge."""
