"""Tags for the queue's panels on other pages."""

from collections.abc import Sequence

from django import template
from django.db.models import Q

from findings.access import ProjectAccess
from findings.triage.workflow import TRANSITIONS
from findings.vocabulary import Action
from reviewapp.pages.queue.presenters.queue import queue_url

register = template.Library()


@register.filter
def can_merge(state: str) -> bool:
    """Whether a finding in this state can be merged into another."""
    return state in TRANSITIONS[Action.MERGE].sources


@register.simple_tag
def saved_filters(accesses: Sequence[ProjectAccess]) -> list[tuple[str, str, str]]:
    """Each with its name, its project's name and its address."""
    if not accesses:
        return []
    projects = {access.project.pk: access.project for access in accesses}
    saved = accesses[0].user.saved_filters.filter(Q(project=None) | Q(project__in=projects)).order_by("name", "id")
    found = [(each, projects.get(each.project_id or 0)) for each in saved]
    return [(each.name, at.name if at else "All projects", queue_url(at, each.query)) for each, at in found]
