"""Who may create projects, and the name under which a person appears in publications."""

from django.contrib.auth.models import User

from findings.errors import Refused
from findings.models.projects import Profile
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
    Profile.objects.update_or_create(user=user, defaults={"public_name": name})
