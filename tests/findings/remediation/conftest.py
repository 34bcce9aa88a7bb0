from tests.support.post_office import post_office  # noqa: F401
