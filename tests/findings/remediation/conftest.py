from tests.post_office import post_office  # noqa: F401
from tests.workshop import workshop  # noqa: F401
