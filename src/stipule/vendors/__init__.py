"""What each vendor accepts: profiles as data, lint, and compilation."""
