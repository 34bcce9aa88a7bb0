"""Limits wrong passwords for each account, from all addresses together.

A browser that has signed in to the account holds a signed cookie, and has a limit of its own. All others share one.
So a stranger's guesses never lock the owner's browser out. OWASP calls these device cookies.
"""

import secrets
from collections.abc import Mapping
from datetime import timedelta

from allauth.core import ratelimit
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_login_failed
from django.core.exceptions import PermissionDenied
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

_REMEMBERED_FOR = timedelta(days=365)


class GuessLimitBackend:
    """Signs nobody in. Past the limit, it stops the backends after it from checking the password."""

    def authenticate(self, request: HttpRequest, username: str = "", **_: object) -> None:
        if not _take_a_try(request, username, dry_run=True):
            vars(request)["axes_locked_out"] = True  # The middleware of django-axes then answers with 429.
            raise PermissionDenied


@receiver(user_login_failed)
def _count_a_wrong_password(credentials: Mapping[str, str], request: HttpRequest | None = None, **_: object) -> None:
    if request and not getattr(request, "axes_locked_out", False):
        _take_a_try(request, credentials.get("username", ""), dry_run=False)


def remember_browser(request: HttpRequest, response: HttpResponse, user: User) -> HttpResponse:
    """The password's hash salts the signature, so a new password makes every other browser a stranger's."""
    response.set_signed_cookie(
        _cookie_name(user),
        secrets.token_urlsafe(16),
        salt=user.password,
        max_age=_REMEMBERED_FOR,
        path="/accounts/",
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


def is_known_browser(request: HttpRequest, credentials: Mapping[str, str] | None) -> bool:
    """django-axes skips its limit by address for these, as a stranger can share the owner's address."""
    return bool(credentials and _browser_id(request, credentials.get("username", "")))


def _take_a_try(request: HttpRequest, username: str, *, dry_run: bool) -> bool:
    browser = _browser_id(request, username)
    action = "wrong_password_in_known_browser" if browser else "wrong_password"
    return bool(ratelimit.consume(request, action=action, key=browser or username, dry_run=dry_run))


def _browser_id(request: HttpRequest, username: str) -> str | None:
    if (user := User.objects.filter(username=username).first()) is None:
        return None
    return request.get_signed_cookie(_cookie_name(user), None, salt=user.password, max_age=_REMEMBERED_FOR)


def _cookie_name(user: User) -> str:
    return f"known_browser_{user.pk}"
