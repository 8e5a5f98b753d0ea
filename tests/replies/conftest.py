import pytest

from stipule import Contract


@pytest.fixture(scope="session")
def ticket():
    return Contract.from_schema(
        {
            "type": "object",
            "properties": {
                "schemaVersion": {"type": "string", "const": "ticket_v1"},
                "priority": {"type": "string", "enum": ["LOW", "MEDIUM", "HIGH"]},
                "confidence": {"type": "number", "minimum": 0, "maximum": 1},
                "reason": {"type": "string", "maxLength": 80},
            },
            "required": ["schemaVersion", "priority", "confidence", "reason"],
            "additionalProperties": False,
        },
        name="ticket_v1",
    )
