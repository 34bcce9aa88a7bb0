"""Request types, status codes for refusals, and parsing of request values."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from findings.errors import ChangedMeanwhile, Forbidden, NotFound
from findings.source.uploads import TooManyUploads, UploadTooLarge
from verifier.errors import BadInput


class SignedInRequest(HttpRequest):
    """A request as the middleware hands it to a view that needs a signed-in person."""

    user: User
    htmx: HtmxDetails


def http_status(error: BadInput) -> int:
    statuses = {NotFound: 404, Forbidden: 403, ChangedMeanwhile: 409, UploadTooLarge: 413, TooManyUploads: 429}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 400)


def posted_values(request: HttpRequest) -> dict[str, str]:
    """The form's values, for filling it in again after a refusal."""
    return {name: str(request.POST[name]) for name in request.POST}


def whole_number(text: str | None, default: int = 0) -> int:
    """Parses untrusted text, such as a query parameter. Anything but a plain number gives `default`."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 18 else default


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def wants_json(request: HttpRequest) -> bool:
    return is_api(request) or request.get_preferred_type(["text/html", "application/json"]) == "application/json"
