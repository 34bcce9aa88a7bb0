from django.db.models import Exists, OuterRef, QuerySet

from findings.models import Project
from findings.models.remediation import ClockStatus, Proposal


def latest_proposals(project: Project, before: int = 0) -> QuerySet[Proposal]:
    """The last proposal of each finding whose clock runs and that no person has given a fix; the newest first."""
    later = Proposal.objects.filter(finding=OuterRef("finding"), pk__gt=OuterRef("pk"))
    waiting = project.proposals.filter(
        ~Exists(later), finding__clock__status=ClockStatus.RUNNING, finding__clock__fix=""
    )
    listed = waiting.filter(pk__lt=before) if before else waiting
    return listed.select_related("finding", "ratification").defer("finding__search").order_by("-id")
