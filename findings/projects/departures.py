"""What follows when somebody leaves a project, or their role changes. Each feature registers its part."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from findings.models import Project

Release = Callable[[Project, User], str]  # Says what it released, such as "2 findings". Empty for nothing.
Watcher = Callable[[Project, User | None], None]

_releases: list[str] = []
_watchers: list[str] = []


def register_release(release: str) -> None:
    """`release` is the dotted name of a `Release`. They run in this order, so it must be the order of their locks."""
    _releases.append(release)


def release_work(project: Project, person: User) -> str:
    releases: list[Release] = [import_string(name) for name in _releases]
    return " and ".join(filter(None, (release(project, person) for release in releases)))


def register_watcher(watcher: str) -> None:
    """`watcher` is the dotted name of a `Watcher`."""
    _watchers.append(watcher)


def rights_changed(project: Project, person: User | None = None) -> None:
    """Of one person, by their role; or of everyone, by a setting."""
    for name in _watchers:
        watcher: Watcher = import_string(name)
        watcher(project, person)
