from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare

from findings.db.bulk import run_sql


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """Checks only the database. Without the broker people can still decide, and uploads wait."""
    try:
        run_sql("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database cannot be reached"}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := getattr(settings, "PROOFDESK_METRICS_TOKEN", "")):
        return HttpResponse("Metrics are off until PROOFDESK_METRICS_TOKEN is set.\n", "text/plain", status=404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return HttpResponse("Send the metrics token.\n", "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    from reviewapp.metrics import CONTENT_TYPE, exposition

    return HttpResponse(exposition(), CONTENT_TYPE)


urlpatterns = [path("healthz", health, name="health"), path("metrics", metrics, name="metrics")]
