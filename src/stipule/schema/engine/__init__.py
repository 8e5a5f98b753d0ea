"""The only code that touches jsonschema-rs."""
