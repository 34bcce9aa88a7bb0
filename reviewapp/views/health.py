from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import path

from findings.bulk import fetch


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        fetch("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database cannot be reached"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [path("healthz", health, name="health")]
