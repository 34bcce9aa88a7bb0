"""A finding's events: the one way to append them, what they hold, and what follows from them."""
