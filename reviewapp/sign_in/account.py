from allauth.mfa.models import Authenticator
from django.http import HttpResponse
from django.shortcuts import render

from findings.access import accessible_projects, has_second_factor
from reviewapp.http import SignedInRequest
from reviewapp.sign_in import oidc


def account(request: SignedInRequest) -> HttpResponse:
    user = request.user
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    context = {
        "has_factor": has_second_factor(user),
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "waiting": [access for access in accessible_projects(user) if access.withheld],
        "provider": oidc.provider_name(),
        "connected": oidc.is_connected(user),
    }
    return oidc.allow_provider_redirect(render(request, "sign_in/account.html", context))
