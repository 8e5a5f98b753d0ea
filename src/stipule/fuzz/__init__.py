"""Finding values on which a validator and its contract disagree."""
