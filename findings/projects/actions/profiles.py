"""Who may create projects, a person's time zone, and the name under which they appear in publications."""

import unicodedata

from django.contrib.auth.models import User

from findings.dates import time_zones
from findings.errors import Refused
from findings.models.projects import Profile
from findings.projects.public_names import APPROVER, REVIEWER, TESTER
from verifier.text import one_line, storable

PUBLIC_NAME_LENGTH = 100


def allow_projects(user: User, *, allowed: bool) -> None:
    """For the command line, which acts as an administrator. Projects that the person owns stay theirs."""
    if user.is_superuser and not allowed:
        raise Refused(f"{user.username} is an administrator, and can always create projects.")
    Profile.objects.update_or_create(user=user, defaults={"can_create_projects": allowed})


def set_public_name(user: User, name: str) -> None:
    """It applies to what is published from then on. With an empty one, publications give the person's role."""
    name = one_line(storable(name)).strip()
    if len(name) > PUBLIC_NAME_LENGTH:
        raise Refused(f"A public name has at most {PUBLIC_NAME_LENGTH} characters.")
    read = _as_read(name)
    if read.casefold() in (REVIEWER, TESTER, APPROVER):
        raise Refused("A role cannot be a public name. Leave it empty, and publications give your own role.")
    if name != user.username and User.objects.exclude(pk=user.pk).filter(username__iexact=read).exists():
        raise Refused("That is another person's user name. Choose a different public name.")
    Profile.objects.update_or_create(user=user, defaults={"public_name": name})


def set_time_zone(user: User, zone: str) -> None:
    if zone not in time_zones():
        raise Refused("Choose a time zone from the list, such as America/Los_Angeles.")
    Profile.objects.update_or_create(user=user, defaults={"time_zone": zone})


def time_zone_of(user: User) -> str:
    return Profile.objects.filter(user=user).values_list("time_zone", flat=True).first() or "UTC"


def _as_read(name: str) -> str:
    """Without the differences that a reader would not notice: spacing, invisible characters and variant forms."""
    shown = (each for each in unicodedata.normalize("NFKC", name) if unicodedata.category(each) != "Cf")
    return " ".join("".join(shown).split())
