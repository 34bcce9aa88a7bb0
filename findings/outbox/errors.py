class DeliveryFailed(Exception):
    """Its text is stored and shown, so it names no address and no secret."""


class ServerUnreachable(DeliveryFailed):
    """Nothing else would get through now either."""
