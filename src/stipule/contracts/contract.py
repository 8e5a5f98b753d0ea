"""`Contract`: a schema that checks replies and compiles for vendors."""

from stipule.contracts.definition import Definition


class Contract(Definition):
    """One version of a response or tool contract."""
