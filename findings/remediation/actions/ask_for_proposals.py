from collections.abc import Sequence

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.jobs.dispatch import enqueue
from findings.models import Job
from findings.models.jobs import UNFINISHED
from findings.remediation.generate_proposals import clocks_to_propose_for
from findings.remediation.jobs.propose import ProposeArguments
from findings.reviews.endpoints import configured_endpoint
from findings.vocabulary import MemberRole
from verifier.text import count


def ask_for_proposals(
    access: ProjectAccess,
    *,
    proposer: str,
    ratifier: str,
    findings: Sequence[int] = (),
    token_budget: int | None = None,
) -> Job:
    """The two models are named as the operator set them up."""
    project = access.require(MemberRole.REVIEWER).project
    for name in (proposer, ratifier):
        configured_endpoint(name)
    if not (wanted := clocks_to_propose_for(project, findings)):
        raise Refused("Every running clock already has a fix, so there is nothing to propose.")
    if project.jobs.filter(kind="propose", state__in=UNFINISHED).exists():
        raise Refused("Proposals are already being asked for. Wait until that job ends, or cancel it.")
    arguments = ProposeArguments(proposer, ratifier, list(findings), token_budget)
    return enqueue(project, "propose", f"Proposals for {count(len(wanted), 'finding')}", arguments, access.user)
