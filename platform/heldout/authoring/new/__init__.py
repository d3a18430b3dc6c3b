"""From a table to a complete challenge folder. `create.create_challenge` runs the steps."""
