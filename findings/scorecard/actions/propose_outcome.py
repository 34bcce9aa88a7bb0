from findings.models import Project
from findings.models.scorecard import Conclusion, EntryKind, ExperimentEntry
from findings.scorecard.experiments.locked_log import Author, signed, still_open, writing
from findings.user_text import clean_user_text, require_text


def propose_outcome(project: Project, number: int, *, by: Author, outcome: Conclusion, reason: str) -> ExperimentEntry:
    """It only fills in the form with which a person closes the experiment."""
    with writing(project, by):
        experiment = still_open(project, number).experiment
        reason = clean_user_text(require_text(reason, "A proposal needs a reason."))
        return experiment.entries.create(kind=EntryKind.PROPOSE, outcome=outcome, reason=reason, **signed(by))
