import re
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from reviewapp.http import status_of
from verifier.errors import BadInput
from verifier.text import visible

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_SPELLED_OUT = re.compile(r"<(U\+[0-9A-F]{4,5})>")


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs a signed-in person unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        if request.headers.get("HX-Request"):  # The sign-in page must not be swapped into a pane.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class Pages:
    """What holds for every page: the content policy, hidden characters made visible, and refusals as pages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            response: HttpResponseBase = self._refusal(request, BadInput("The address holds a NUL character."))
        else:
            response = self._get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        if isinstance(response, HttpResponse) and response.get("Content-Type", "").startswith("text/html"):
            page = response.content.decode()
            if (shown := visible(page)) != page:
                response.content = _SPELLED_OUT.sub(r"&lt;\1&gt;", shown)
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return self._refusal(request, exception) if isinstance(exception, BadInput) else None

    def _refusal(self, request: HttpRequest, error: BadInput) -> HttpResponse:
        status = status_of(error)
        template = "parts/alert.html" if request.headers.get("HX-Request") else "errors/refused.html"
        return render(request, template, {"message": str(error), "status": status}, status=status)
