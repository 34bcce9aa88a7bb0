from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from findings.errors import NotFound


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "errors/refused.html", {"message": str(NotFound()), "status": 404}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Without the request, whose session may be what failed."""
    message = "The server failed, and stored nothing of this request. Its log says where."
    return HttpResponse(render_to_string("errors/refused.html", {"message": message, "status": 500}), status=500)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The form is out of date, or came from another site. Load the page again and send it once more."
    template = "parts/alert.html" if request.headers.get("HX-Request") else "errors/refused.html"
    return render(
        request, template, {"message": message, "status": 403, "typed": request.POST.get("reason")}, status=403
    )
