"""Whose turn it is: each open piece of work waits for a named person, or else for a role."""
