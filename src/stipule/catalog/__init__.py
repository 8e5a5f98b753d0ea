"""A static site that shows a registry."""
