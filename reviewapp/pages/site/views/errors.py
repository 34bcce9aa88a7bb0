import sys

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from findings.db.outages import outage_message
from findings.errors import NotFound

_SIGN_IN_FORMS = ("login", "mfa_authenticate", "invitation")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "site/refused.html", {"message": str(NotFound()), "status": 404}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request, because loading its session may be what failed."""
    cause = outage_message(sys.exception())
    message, status = cause or "The server failed. Its log says where.", 503 if cause else 500
    if request.headers.get("HX-Request"):  # The script shows it, and leaves the person's text where it is.
        return HttpResponse(message, content_type="text/plain", status=status)
    return HttpResponse(render_to_string("site/refused.html", {"message": message, "status": status}), status=status)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    match = request.resolver_match
    if match and match.url_name in _SIGN_IN_FORMS and request.user.is_authenticated:
        return redirect("home")  # The second click of a double click: the first signed in, and so renewed the token.
    message = "The form is out of date, or came from another site. Load the page again and send it once more."
    template = "components/alert.html" if request.headers.get("HX-Request") else "site/refused.html"
    return render(request, template, {"message": message, "status": 403}, status=403)
