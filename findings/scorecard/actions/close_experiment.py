from findings.db.bulk import as_json
from findings.errors import Refused
from findings.models import Project
from findings.models.scorecard import EntryKind, ExperimentEntry, ExperimentOutcome
from findings.scorecard.experiments.locked_log import Author, locked_log, require_open, require_person
from findings.scorecard.experiments.measurements import measure
from findings.user_text import clean_user_text, require_text


def close_experiment(
    project: Project, number: int, *, by: Author, outcome: ExperimentOutcome, reason: str
) -> ExperimentEntry:
    with locked_log(project, require_person(by)):
        history = require_open(project, number)
        reason = clean_user_text(require_text(reason, "Closing an experiment needs a reason."), project.pk)
        measured = any(
            entry.kind == EntryKind.ATTACH and not history.voided(entry.run_id) for entry in history.attached
        )
        if outcome is ExperimentOutcome.KEEP and not measured:
            raise Refused(
                "No measurement stands, so there is nothing to keep. Attach a run, or choose another outcome."
            )
        return history.experiment.entries.create(
            kind=EntryKind.CLOSE,
            outcome=outcome,
            reason=reason,
            figures=as_json(measure(history)),
            by=require_person(by),
        )
