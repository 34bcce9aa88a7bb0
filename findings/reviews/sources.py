"""The pinned sources that a review can be started on."""

from django.db.models import Exists, OuterRef

from findings.models import PinnedSource, Project, Run
from findings.source.latest import BRINGS_ITS_SOURCE

_MAX_SOURCES = 20


def reviewable_sources(project: Project) -> list[PinnedSource]:
    """The newest first, each place once. A review from a page counts as the main branch's code of the day."""
    runs = Run.with_set_aside.filter(source=OuterRef("pk"))
    current = runs.filter(BRINGS_ITS_SOURCE, sets_presence=True, set_aside=None)
    recent = project.sources.filter(Exists(current) | ~Exists(runs)).order_by("-id").values("id")[: 10 * _MAX_SOURCES]
    places = ("location", "revision", "inside")
    distinct = PinnedSource.objects.filter(id__in=recent).defer("files").order_by(*places, "-id").distinct(*places)
    return sorted(distinct, key=lambda source: -source.pk)[:_MAX_SOURCES]
