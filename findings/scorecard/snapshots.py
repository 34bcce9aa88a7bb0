"""A small project is counted for each page. A large one reads its latest snapshot, which a job renews."""

from datetime import timedelta
from typing import NamedTuple

import msgspec
from django.utils import timezone

from findings.db.bulk import fetch
from findings.models import Job, Project
from findings.models.scorecard import ScorecardSnapshot
from findings.scorecard.actions.recount import KIND, recount
from findings.scorecard.compute import count
from findings.scorecard.figures import Scorecard
from findings.scorecard.sql_queries import View

LIVE_CLAIMS = 5000
FRESH_FOR = timedelta(hours=1)

# A run that names a model or a prompt may be read through its sightings, so those count too.
_SIZE = """
    SELECT (SELECT count(*) FROM (SELECT FROM findings_finding WHERE project_id = %s LIMIT %s) AS capped)
        + (SELECT coalesce(sum((changes->>'known')::int8), 0) / 10 FROM findings_run
           WHERE project_id = %s AND model || prompt <> '')
"""


class Current(NamedTuple):
    card: Scorecard | None  # None until a large project's first count ends.
    job: Job | None = None  # The latest count, for a project that is not counted live.


def current(project: Project) -> Current:
    if fetch(_SIZE, project.pk, LIVE_CLAIMS + 1, project.pk)[0][0] <= LIVE_CLAIMS:
        return Current(count(View(project.pk)))
    card, job = _stored(project), project.jobs.filter(kind=KIND).order_by("-id").first()
    tried = [moment for moment in (card and card.counted_at, job and job.created_at) if moment]
    unreadable = card is None and job is not None and job.state == "done"
    if unreadable or not tried or timezone.now() - max(tried) > FRESH_FOR:
        job = recount(project, by=None)
    return Current(card, job)


def _stored(project: Project) -> Scorecard | None:
    figures = ScorecardSnapshot.objects.filter(project=project).values_list("figures", flat=True).first()
    try:
        return msgspec.json.decode(figures, type=Scorecard) if figures else None
    except msgspec.ValidationError:  # Another version of Proofdesk wrote it.
        return None


def take(project: Project) -> None:
    card = msgspec.structs.replace(count(View(project.pk)), live=False)
    ScorecardSnapshot.objects.update_or_create(
        project=project, defaults={"figures": msgspec.json.encode(card).decode()}
    )
