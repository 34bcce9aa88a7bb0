"""How figures are written: a rate always with its numerator and denominator, and "no data" for none."""

from typing import NamedTuple
from urllib.parse import urlencode

from django import template
from django.db.models import OuterRef, Subquery
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from msgspec.structs import asdict

from findings.models import Run
from findings.models.scorecard import AnswerKey, EntryKind
from findings.scorecard.figures import FindingCount, Rate, ToolVariant
from verifier.scoring.scores import Share, percent
from verifier.text import count

register = template.Library()

_NO_DATA = mark_safe('<span class="quiet">no data</span>')
_RATE = '<span class="rate"><a href="{}"><b>{}</b></a> <small><a href="{}">{}</a> of <a href="{}">{}</a></small></span>'


@register.simple_tag(takes_context=True)
def rate(context: template.Context, value: Rate) -> SafeString:
    if value.share is None:
        return _NO_DATA
    part, whole = (f"{context['listing']}?{each.query}" for each in (value.part, value.whole))
    numbers = f"{value.part.number:,}", f"{value.whole.number:,}"
    return format_html(_RATE, part, percent(value.share), part, numbers[0], whole, numbers[1])


@register.simple_tag(takes_context=True)
def count_link(context: template.Context, value: FindingCount) -> SafeString:
    return format_html('<a href="{}?{}">{}</a>', context["listing"], value.query, f"{value.number:,}")


@register.simple_tag
def key_rate(value: Share, address: str, part: str, whole: str) -> SafeString:
    """A rate against an answer key. `address` is the key's page for one tool; `part` and `whole` name its lists."""
    if value.share is None:
        return _NO_DATA
    part, whole = (f"{address}&show={each}#answers" for each in (part, whole))
    return format_html(_RATE, part, percent(value.share), part, f"{value.part:,}", whole, f"{value.whole:,}")


@register.filter
def side_query(side: ToolVariant | None) -> str:
    return urlencode({name: value for name, value in asdict(side).items() if value} if side else {})


@register.filter
def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(round(seconds / length), unit)
    return "under 2 minutes"


class RunScoring(NamedTuple):
    key: str | None  # The answer key's name.
    experiments: list[tuple[int, int | None]]  # Each number, with that of the correction that voided this run.


@register.simple_tag
def scorecard_of(run: Run) -> RunScoring:
    """In one query: the last key that was loaded before this run, and the experiments that it is part of."""
    keys = AnswerKey.objects.filter(project=OuterRef("project"), created_at__lt=OuterRef("created_at")).order_by("-id")
    rows = (
        Run.objects.filter(pk=run.pk)
        .annotate(key=Subquery(keys.values("name")[:1]))
        .order_by("experiment_entries")
        .values_list("key", *(f"experiment_entries__{each}" for each in ("experiment__number", "kind", "number")))
    )
    experiments = {number: voided if kind == EntryKind.CORRECT else None for _, number, kind, voided in rows if number}
    return RunScoring(next((row[0] for row in rows), None), list(experiments.items()))
