"""Building values that meet some schemas and miss others. `stipule.values.builder` is the way in."""
