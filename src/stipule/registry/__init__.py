"""The registry: its index, and contracts read from a folder, a bundle or a git revision."""
