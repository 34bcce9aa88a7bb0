"""Releases the work of somebody who left a project or became a viewer. Each feature registers how it does that."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from findings.models import Project

Release = Callable[[Project, User], str]  # Says what it released, such as "2 findings". Empty for nothing.

_releases: list[str] = []


def register_release(release: str) -> None:
    """`release` is the dotted name of a `Release`. They run in this order, so it must be the order of their locks."""
    _releases.append(release)


def release_work(project: Project, person: User) -> str:
    releases: list[Release] = [import_string(name) for name in _releases]
    return " and ".join(filter(None, (release(project, person) for release in releases)))
