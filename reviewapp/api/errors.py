"""Every refusal is `{"detail": one sentence}`."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import Schema
from ninja.errors import ValidationError

from findings.actions.tokens import BadToken
from reviewapp.http import status_of
from verifier.errors import BadInput


class Refusal(Schema):
    detail: str


def refused(request: HttpRequest, error: BadInput) -> HttpResponse:
    if isinstance(error, BadToken):
        return JsonResponse({"detail": str(error)}, status=401, headers={"WWW-Authenticate": "Bearer"})
    return JsonResponse({"detail": str(error)}, status=status_of(error))


def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return refused(request, BadInput(" ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors)))
