"""Runs in the template and its children, never in the server."""
