"""Serves each person in their own time zone. Their sessions hold a copy of it, so that it costs a page no query."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.contrib.sessions.models import Session
from django.dispatch import receiver
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from findings.dates import time_zones
from findings.projects.actions.profiles import time_zone_of
from reviewapp.sign_in.session_store import SessionStore

_ZONE = "time_zone"


class TimeZoneMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        zone = request.session.get(_ZONE)
        with timezone.override(zone if zone and zone in time_zones() else None):
            return self._get_response(request)


def copy_to_sessions(user: User) -> None:
    store, zone = SessionStore(), time_zone_of(user)
    for row in Session.objects.filter(expire_date__gt=timezone.now()).iterator():
        if (data := store.decode(row.session_data)).get(SESSION_KEY) == str(user.pk):
            unchanged = Session.objects.filter(pk=row.pk, session_data=row.session_data)
            unchanged.update(session_data=store.encode(data | {_ZONE: zone}))


@receiver(user_logged_in)
def _copy_to_new_session(request: HttpRequest, user: User, **_: Any) -> None:
    request.session[_ZONE] = time_zone_of(user)
