"""Checks an address that the operator configures. The settings import this, so it imports nothing slow."""

from urllib.parse import urlsplit


def is_web_address(url: str) -> bool:
    """Whether it is an http or https URL with a host, a usable port and no control character."""
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
