"""The parts of `stipule lint`: reading its arguments, judging them, and fixing them."""
