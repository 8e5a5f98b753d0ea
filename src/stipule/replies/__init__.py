"""What a model sent back, and the one result that says whether a service may use it."""
