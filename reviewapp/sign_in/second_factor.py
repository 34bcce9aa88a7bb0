from typing import Any

from allauth.mfa.base.views import AuthenticateView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class EnterCodeView(AuthenticateView):
    template_name = "sign_in/factor.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """allauth takes a form without a code for a security key's, which is not offered here."""
        response: HttpResponse = super().post(request) if "code" in request.POST else redirect(request.path)
        return response
