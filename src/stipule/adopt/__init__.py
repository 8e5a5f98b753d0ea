"""Between contracts and a team's own code: importing schemas, and generating types."""
