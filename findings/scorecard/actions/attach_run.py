from datetime import datetime

from findings.errors import Refused
from findings.models import Project, Run
from findings.models.scorecard import EntryKind, ExperimentEntry
from findings.scorecard.experiments.locked_log import Author, author_fields, locked_log, require_open, run_of

MAX_RUNS = 20


def attach_run(project: Project, number: int, run_id: int, *, by: Author) -> ExperimentEntry:
    """Attaching a run again changes nothing."""
    with locked_log(project, by):
        history, run = require_open(project, number), run_of(project, run_id)
        if known := next((entry for entry in history.attached if entry.run_id == run.pk), None):
            return known
        if _began_before(run, history.experiment.at):
            raise Refused(
                f"Run {run.pk} began before experiment {number} was opened, and the hypothesis must come first. "
                "Run it again (a report of the very same bytes files nothing, so have it state its time), "
                "or open an experiment that names it as the baseline."
            )
        if len(history.attached) >= MAX_RUNS:
            raise Refused(f"An experiment holds at most {MAX_RUNS} runs. Open another.")
        return history.experiment.entries.create(kind=EntryKind.ATTACH, run=run, **author_fields(by))


def _began_before(run: Run, moment: datetime) -> bool:
    """Many reports give their time only to the second."""
    stated = moment if run.scanned_at.microsecond else moment.replace(microsecond=0)
    queued = run.project.jobs.filter(pk=run.job_id or 0, created_at__lt=moment).exists()
    return queued or run.created_at < moment or run.scanned_at < stated
