"""The toolbox that an argument names."""

from stipule.cli.project import import_object
from stipule.errors import UsageError
from stipule.tools.toolbox import Toolbox


def import_toolbox(reference: str) -> Toolbox:
    found = import_object(reference)
    if not isinstance(found, Toolbox):
        raise UsageError(f"{reference} is a {type(found).__name__}: name a stipule.tools.Toolbox")
    return found
