"""The pinned sources that a review can be started on."""

from findings.models import PinnedSource, Project

_MAX_SOURCES = 20


def reviewable_sources(project: Project) -> list[PinnedSource]:
    """The newest first, each place once. Not those of other branches: a review from a page counts as the main one's."""
    recent = project.sources.exclude(runs__branch__gt="").order_by("-id").values("id")[: 10 * _MAX_SOURCES]
    places = ("location", "revision", "inside")
    distinct = PinnedSource.objects.filter(id__in=recent).defer("files").order_by(*places, "-id").distinct(*places)
    return sorted(distinct, key=lambda source: -source.pk)[:_MAX_SOURCES]
