"""What the kernel is told to refuse."""
