from msgspec import to_builtins

from findings.access import Access
from findings.jobs.dispatch import enqueue
from findings.models import Job
from findings.reviews.endpoints import configured
from findings.reviews.job_arguments import VerifyOrder
from findings.vocabulary import MemberRole


def start_verifying(access: Access, order: VerifyOrder) -> Job:
    project = access.require(MemberRole.REVIEWER).project
    title = f"Verify findings with {configured(order.verifier or '').model}"
    return enqueue(project, "verify", title, to_builtins(order), access.user)
