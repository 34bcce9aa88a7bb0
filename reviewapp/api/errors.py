"""Every refusal is `{"detail": one sentence}`."""

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja.errors import ValidationError

from findings.errors import NotFound
from findings.projects.actions.tokens import BadToken
from findings.source.uploads import TooLarge, TooMany
from reviewapp.http import status_of
from verifier.errors import BadInput


def refused(request: HttpRequest, error: BadInput) -> HttpResponse:
    if isinstance(error, BadToken):
        return JsonResponse({"detail": str(error)}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if isinstance(error, TooMany):
        return JsonResponse({"detail": str(error)}, status=status_of(error), headers={"Retry-After": "20"})
    return JsonResponse({"detail": str(error)}, status=status_of(error))


def unreadable(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, RequestDataTooBig | TooManyFilesSent):
        return refused(request, TooLarge("The form has too many files, or too much text outside its files."))
    return refused(request, BadInput("The body is not a whole multipart form."))


def no_route(request: HttpRequest, rest: object = "") -> HttpResponse:
    return refused(request, NotFound("There is no such route. /api/v1/openapi.json lists them."))


def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return refused(request, BadInput(" ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors)))
