"""Every sign-in goes through `sign_in`, which asks for the second factor if the person has one."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import perform_login
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authentication_failed, authenticator_added
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from findings.errors import Forbidden
from findings.projects.actions.end_sessions import end_sessions
from reviewapp.idempotency.middleware import count_once
from reviewapp.sign_in.guess_limit import remember_browser

RECENT_SIGN_IN_SECONDS = 600

_SIGNED_IN_AT, _BY_LINK = "signed_in_at", "by_link"


def sign_in(request: HttpRequest, user: User, to: str | None = None, *, by_link: bool = False) -> HttpResponse:
    if request.user.is_authenticated:
        logout(request)
    request.session[_BY_LINK] = user.pk if by_link else None
    response: HttpResponse = perform_login(request, user, redirect_url=to)
    return response


def signed_in_recently(request: HttpRequest) -> bool:
    """The person signed in a moment ago, so need not prove again who they are."""
    return bool(time.time() - request.session.get(_SIGNED_IN_AT, 0) < RECENT_SIGN_IN_SECONDS)


def signed_in_by_link(request: HttpRequest) -> bool:
    """The operator's link is how a forgotten password is replaced where there is no mail."""
    return signed_in_recently(request) and request.session.get(_BY_LINK) == request.user.pk


class AccountAdapter(DefaultAccountAdapter):
    def login(self, request: HttpRequest, user: User) -> None:
        user.backend = "django.contrib.auth.backends.ModelBackend"  # type: ignore[attr-defined]
        super().login(request, user)
        request.session[_SIGNED_IN_AT] = time.time()

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        return remember_browser(request, super().post_login(request, user, **options), user)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        raise Forbidden("This account was removed. The operator of this server can bring it back.")

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Someone with neither a password nor a second factor cannot be asked to authenticate again."""
        return not signed_in_recently(self.request) and bool(self.get_reauthentication_methods(self.request.user))

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *rest: Any, **more: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *rest, **more)


@receiver([user_login_failed, authentication_failed])
def _count_a_wrong_password_or_code_once(request: HttpRequest | None = None, **_: Any) -> None:
    if request:
        count_once(request)


@receiver(authenticator_added)
def _end_other_sessions(request: HttpRequest, user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == "totp":
        end_sessions(user, keep=request.session.session_key)
