"""What the site stores, and the queries over it."""
