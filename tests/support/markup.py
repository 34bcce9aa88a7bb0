"""Reads a page's HTML without regard to how its template is indented."""


def unwrapped(response):
    """The HTML on one line, with one space wherever it had whitespace."""
    return " ".join(response.text.split())
