from findings.models import Project
from findings.models.scorecard import EntryKind, ExperimentEntry, ExperimentOutcome
from findings.scorecard.experiments.locked_log import Author, author_fields, locked_log, require_open
from findings.user_text import clean_user_text, require_text


def propose_outcome(
    project: Project, number: int, *, by: Author, outcome: ExperimentOutcome, reason: str
) -> ExperimentEntry:
    """A proposal closes nothing. It prefills the form with which a person closes the experiment."""
    with locked_log(project, by):
        experiment = require_open(project, number).experiment
        reason = clean_user_text(require_text(reason, "A proposal needs a reason."), project.pk)
        return experiment.entries.create(kind=EntryKind.PROPOSE, outcome=outcome, reason=reason, **author_fields(by))
