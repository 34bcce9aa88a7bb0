class Undelivered(Exception):
    """Its text is stored and shown, so it names no address and no secret."""


class Unreachable(Undelivered):
    """Nothing else would get through now either."""
