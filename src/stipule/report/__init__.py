"""A file per output format, each a function over a report."""
