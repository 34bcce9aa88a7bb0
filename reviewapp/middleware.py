"""Requires a sign-in, adds security headers, and turns refusals into error pages."""

import sys
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from findings.source.uploads import UploadTooLarge
from reviewapp.http import http_status, is_api, wants_json, whole_number
from verifier import limits
from verifier.errors import BadInput
from verifier.text import visible_in_html

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in person unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        if request.headers.get("HX-Request"):  # The sign-in page must not be swapped into a pane.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class PageMiddleware:
    """Adds the Content-Security-Policy, makes hidden characters visible, and renders refusals as pages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        fault = _early_refusal(request)
        response = refusal_response(request, fault) if fault else self._get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        if isinstance(response, HttpResponse) and response.get("Content-Type", "").startswith("text/html"):
            page = response.content.decode()
            if (shown := visible_in_html(page)) != page:
                response.content = shown
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return refusal_response(request, exception) if isinstance(exception, BadInput) else None


def refusal_response(request: HttpRequest, error: BadInput) -> HttpResponse:
    status = http_status(error)
    if wants_json(request):
        return JsonResponse({"detail": str(error)}, status=status)
    template = "components/alert.html" if request.headers.get("HX-Request") else "site/refused.html"
    return render(request, template, {"message": str(error), "status": status}, status=status)


def _early_refusal(request: HttpRequest) -> BadInput | None:
    """Checks made before the body is read, because the CSRF check would write anyone's upload to disk."""
    if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
        return BadInput("The address holds a NUL character.")
    size = whole_number(str(request.META.get("CONTENT_LENGTH") or 0), default=sys.maxsize)
    if size > limits.REPORT_BYTES + limits.ARCHIVE_BYTES + limits.MB:
        return UploadTooLarge(
            f"The upload is larger than the limits of {limits.REPORT_BYTES // limits.MB:,} MB for a report "
            f"and {limits.ARCHIVE_BYTES // limits.MB:,} MB for an archive."
        )
    if size > limits.MB and not is_api(request) and not request.user.is_authenticated:
        return UploadTooLarge("Sign in before you send a file.")
    return None
