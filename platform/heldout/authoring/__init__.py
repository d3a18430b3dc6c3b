"""Making and checking challenge folders."""
