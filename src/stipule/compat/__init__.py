"""Whether one schema accepts all that another does, and what changed between two."""
