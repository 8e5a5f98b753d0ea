"""Values on and around each boundary of each keyword. A probe does not say which side it is on: the engine does."""
