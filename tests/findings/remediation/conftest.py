from tests.post_office import post_office  # noqa: F401
