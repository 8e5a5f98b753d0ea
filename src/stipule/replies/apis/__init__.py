"""The wire formats: a file for each API, behind the one interface in `interface.py`."""
