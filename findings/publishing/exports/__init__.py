"""Exports. Each format is a module whose `write` yields text, so that any size streams."""
