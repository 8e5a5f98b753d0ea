"""Many replies at once, in constant memory."""
