"""Schema documents, references, the one walker, and the validation engine."""
