"""The commands. Heavy imports stay inside the command that needs them."""
