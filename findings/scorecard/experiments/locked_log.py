"""What every write to the experiment log shares: the access check, and the lock that keeps entries in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import access_project
from findings.db.locks import LockKind, lock_until_commit
from findings.errors import Forbidden, Refused
from findings.models import Project, Run
from findings.scorecard.experiments.log import ExperimentHistory, experiment_history
from findings.vocabulary import MemberRole, RunOrigin


@dataclass(frozen=True)
class Agent:
    """A program. It can open an experiment, attach runs and propose an outcome, and no more."""

    name: str


Author = User | Agent
COMMAND_LINE = Agent("the command line")


def author_fields(author: Author) -> dict[str, str | User]:
    return {"agent": author.name} if isinstance(author, Agent) else {"by": author}


@contextmanager
def locked_log(project: Project, author: Author) -> Iterator[None]:
    with transaction.atomic():
        if not isinstance(author, Agent):
            access_project(author, project.slug, MemberRole.REVIEWER)
        lock_until_commit(LockKind.NUMBERING, project.pk)
        yield


def require_person(author: Author) -> User:
    if isinstance(author, Agent):
        raise Forbidden("Only a person can do this. A program can propose an outcome.")
    return author


def require_open(project: Project, number: int) -> ExperimentHistory:
    found = experiment_history(project, number)
    if found.closing:
        raise Refused(f"Experiment {number} is closed. Open a new one.")
    return found


def run_of(project: Project, run_id: int) -> Run:
    if (run := project.runs.filter(pk=run_id).first()) is None:
        raise Refused(f"This project has no run {run_id}.")
    if run.origin == RunOrigin.ANALYST:
        raise Refused(f"Run {run_id} is a person's own finding, and has no scorecard.")
    if not run.is_scan:
        raise Refused(f"Run {run_id} is no scan, and has no scorecard.")
    return run
