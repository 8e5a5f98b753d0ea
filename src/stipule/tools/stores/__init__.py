"""Where write records and pending confirmations are kept."""
