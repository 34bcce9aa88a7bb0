"""Absolute URLs, for links in mail, feeds and the terminal."""

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from findings.projects.actions.one_time_links import make_sign_in_link


def absolute_url(name: str, *arguments: object) -> str:
    return str(settings.PROOFDESK_BASE_URL) + reverse(name, urlconf="reviewapp.urls", args=arguments)


def run_url(slug: str, run_id: int) -> str:
    """Built without `reverse`, which loads every view and would make an import a tenth slower."""
    return f"{settings.PROOFDESK_BASE_URL}/p/{slug}/runs/{run_id}/"


def sign_in_url(user: User) -> str:
    return absolute_url("sign-in-link", make_sign_in_link(user))
