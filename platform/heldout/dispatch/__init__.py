"""Gets queued work graded."""
