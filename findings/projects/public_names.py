"""How a person appears in a publication: by the public name that they chose, or else by their role in it."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.utils.functional import cached_property

from findings.models.projects import Profile

REVIEWER, TESTER, APPROVER = "a reviewer", "a tester", "an approver"


class PublicNames:
    """Read once, on first use."""

    def of(self, username: str, role: str) -> str:
        return self._chosen.get(username, role)

    @cached_property
    def _chosen(self) -> Mapping[str, str]:
        return dict(Profile.objects.exclude(public_name="").values_list("user__username", "public_name"))


def approver_name(user: User) -> str:
    return PublicNames().of(user.username, APPROVER)
