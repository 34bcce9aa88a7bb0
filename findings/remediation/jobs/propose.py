"""Asks the operator's models for remediation proposals."""

from typing import Any

from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job
from findings.remediation.proposals import propose
from findings.reviews.endpoints import configured_endpoint
from verifier.review.options import Asking

QUEUE = JobQueue.MODELS


def run(job: Job, progress: JobProgress) -> dict[str, Any]:
    given = job.arguments
    asking = Asking(
        reviewer=configured_endpoint(given["proposer"]),
        verifier=configured_endpoint(given["ratifier"]),
        token_budget=given["token_budget"],
    )
    return propose(job.project, asking, given["findings"], progress).as_json()


def clean_up(job: Job) -> None:
    """It keeps no file."""
