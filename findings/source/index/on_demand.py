"""An index is built when somebody first needs it: at once if that is quick, and else by a job."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from findings.jobs.dispatch import enqueue
from findings.models import Job, PinnedSource, Project
from findings.models.jobs import UNFINISHED
from findings.source.index.building import build_if_quick
from findings.source.index.reading import SourceIndex, cached_index
from findings.source.jobs.index_source import KIND, IndexArguments
from findings.vocabulary import JobState
from verifier import limits

QUICK_FOR_A_PAGE = 2 * limits.MB
QUICK_FOR_A_PROGRAM = 32 * limits.MB
_PAUSE_AFTER_FAILURE = timedelta(minutes=10)


class WantedIndex(NamedTuple):
    ready: SourceIndex | None
    job: Job | None = None  # Without an index: the job that builds it, or that lately failed or was cancelled.


def want_index(project: Project, source: PinnedSource, most_bytes: int = QUICK_FOR_A_PAGE) -> WantedIndex:
    if index := cached_index(source):
        return WantedIndex(index)
    failed = ~Q(state=JobState.DONE) & Q(finished_at__gt=timezone.now() - _PAUSE_AFTER_FAILURE)
    jobs = project.jobs.filter(Q(state__in=UNFINISHED) | failed, kind=KIND, arguments__pinned=source.pk)
    job = jobs.order_by("-id").first()
    if (not job or most_bytes > QUICK_FOR_A_PAGE) and (index := build_if_quick(project, source, most_bytes)):
        return WantedIndex(index)
    return WantedIndex(None, job or enqueue(project, KIND, f"Index {source.name}", IndexArguments(source.pk), None))
