"""Compiling a contract into the schema subset of a target, with a way back."""
