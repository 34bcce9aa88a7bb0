from findings.errors import Refused
from findings.models import Project
from findings.models.scorecard import EntryKind, ExperimentEntry
from findings.scorecard.experiments.locked_log import Author, locked_log, require_person
from findings.scorecard.experiments.log import experiment_history
from findings.user_text import clean_user_text, require_text


def void_measurement(project: Project, number: int, run_id: int, *, by: Author, reason: str) -> ExperimentEntry:
    """Appends a numbered correction that voids a run. This also works after the experiment was closed."""
    with locked_log(project, require_person(by)):
        history = experiment_history(project, number)
        if run_id not in [entry.run_id for entry in history.attached]:
            raise Refused(f"Run {run_id} is not part of experiment {number}.")
        if earlier := history.voided(run_id):
            raise Refused(f"Correction {earlier.number} has already voided run {run_id}.")
        return history.experiment.entries.create(
            kind=EntryKind.CORRECT,
            run_id=run_id,
            reason=clean_user_text(require_text(reason, "A correction needs a reason."), project.pk),
            number=ExperimentEntry.objects.filter(experiment__project=project, kind=EntryKind.CORRECT).count() + 1,
            by=require_person(by),
        )
