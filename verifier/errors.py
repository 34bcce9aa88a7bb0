"""The error for input that the user can correct."""


class BadInput(Exception):
    """Input that cannot be used. The message names the cause, and is fit to show to the person who sent it."""
