"""The FastAPI application: JSON API and pages."""
