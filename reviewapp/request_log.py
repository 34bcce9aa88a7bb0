"""The outermost middleware: what a proxy, a load balancer and the log need of each request."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from reviewapp.pages.site.views.health import health, metrics

# Health checks come to the machine's own address without TLS, so they skip the checks of host and scheme.
_MONITORING_VIEWS = {"/healthz": health, "/metrics": metrics}

log = logging.getLogger(__name__)


class RequestLogMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if probe := _MONITORING_VIEWS.get(request.path):
            return probe(request)
        if settings.SECURE_PROXY_SSL_HEADER and (forwarded := request.headers.get("X-Forwarded-For")):
            # Sign-in is throttled by address. Only the last one comes from the proxy; a client can forge the others.
            request.META["REMOTE_ADDR"] = forwarded.rpartition(",")[2].strip()
        started = time.monotonic()
        response = self._get_response(request)
        fields = {
            "method": request.method,
            # The route, never the address: that can hold a one-time link or a search.
            "route": f"/{request.resolver_match.route}" if request.resolver_match else None,
            "status": response.status_code,
            "milliseconds": round((time.monotonic() - started) * 1000),
        }
        log.info("request", extra={"fields": fields})
        return response
