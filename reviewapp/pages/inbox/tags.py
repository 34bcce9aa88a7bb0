"""Turns on other pages."""

from django import template
from django.contrib.auth.models import User

from findings.evidence.case import FindingCase
from findings.inbox.listing import COUNT_CAP, count_of
from findings.inbox.wording import holder_of, path_of, reason_of
from findings.models import Unknown
from findings.models.turns import Turn

register = template.Library()
register.filter("turn_reason", reason_of)
register.filter("turn_path", path_of)


@register.filter
def turn_title(turn: Turn) -> str:
    return turn.finding.title if turn.finding else turn.unknown.assertion if turn.unknown else ""


@register.simple_tag
def inbox_count(user: User) -> str:
    number = count_of(user)
    return f"{COUNT_CAP}+" if number > COUNT_CAP else str(number or "")


@register.filter
def whose_turn(item: FindingCase | Unknown) -> str:
    """Such as "ann and the approvers". News is nobody's turn."""
    if isinstance(item, FindingCase) and not (item.events or item.may_have_unknowns):
        return ""
    turns = (
        Turn.objects.filter(unknown=item) if isinstance(item, Unknown) else Turn.objects.filter(finding=item.finding)
    )
    return " and ".join(
        dict.fromkeys(map(holder_of, turns.filter(dismissible=False).select_related("user").order_by("id")))
    )
