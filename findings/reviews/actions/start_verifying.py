from findings.access import ProjectAccess
from findings.jobs.dispatch import enqueue
from findings.models import Job
from findings.reviews.endpoints import configured_endpoint
from findings.reviews.job_arguments import VerifyArguments
from findings.vocabulary import MemberRole


def start_verifying(access: ProjectAccess, order: VerifyArguments) -> Job:
    project = access.require(MemberRole.REVIEWER).project
    title = f"Verify findings with {configured_endpoint(order.verifier or '').model}"
    return enqueue(project, "verify", title, order, access.user)
