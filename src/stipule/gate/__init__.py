"""Policy over a registry and its base."""
