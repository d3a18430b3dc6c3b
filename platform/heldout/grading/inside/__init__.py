"""What runs in the same process as the learner's code, and is trusted no more than that code.

Nothing here imports the server or pydantic. Every import of `heldout` is at the top of its file,
because the package cannot be read once a process is confined.
"""
