from msgspec.structs import replace

from findings.access import ProjectAccess
from findings.errors import NotFound, Refused
from findings.jobs.dispatch import enqueue
from findings.models import Job
from findings.reviews.job_arguments import ReviewArguments
from findings.vocabulary import MemberRole
from verifier.review import PassKind
from verifier.text import count


def start_review(access: ProjectAccess, order: ReviewArguments) -> Job:
    project = access.require(MemberRole.REVIEWER).project
    if (pinned := project.sources.defer("files").filter(pk=order.pinned).first()) is None:
        raise NotFound
    order.check()
    if PassKind.WHO_ELSE in order.options.second_looks and order.verifier is None:
        raise Refused("“Who else is harmed” takes supported claims, so it needs a verifier.")
    title = f"Run {count(len(order.unknowns), 'unknown')} again" if order.unknowns else f"Review {pinned.name}"
    upload = pinned.location if pinned.uploaded else ""
    return enqueue(project, "review", title, replace(order, source=upload), access.user)
