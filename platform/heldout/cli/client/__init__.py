"""What the commands that talk to a site share. It works on Linux, macOS and Windows."""
