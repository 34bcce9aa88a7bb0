"""Asks the operator's models for remediation proposals."""

from typing import Any

from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job
from findings.remediation.proposals import propose
from findings.reviews.endpoints import configured
from verifier.review.options import Asking

QUEUE = Queue.MODELS


def run(job: Job, progress: Progress) -> dict[str, Any]:
    given = job.arguments
    asking = Asking(
        reviewer=configured(given["proposer"]),
        verifier=configured(given["ratifier"]),
        token_budget=given["token_budget"],
    )
    return propose(job.project, asking, given["findings"], progress).as_json()


def clean_up(job: Job) -> None:
    """It keeps no file."""
