from findings.db.bulk import as_json
from findings.errors import Refused
from findings.models import Project
from findings.models.scorecard import Conclusion, EntryKind, ExperimentEntry
from findings.scorecard.experiments.locked_log import Author, person, still_open, writing
from findings.scorecard.experiments.measurements import measure
from findings.user_text import clean_user_text, require_text


def close_experiment(project: Project, number: int, *, by: Author, outcome: Conclusion, reason: str) -> ExperimentEntry:
    with writing(project, person(by)):
        story = still_open(project, number)
        reason = clean_user_text(require_text(reason, "Closing an experiment needs a reason."))
        measured = any(entry.kind == EntryKind.ATTACH and not story.voided(entry.run_id) for entry in story.attached)
        if outcome is Conclusion.KEEP and not measured:
            raise Refused(
                "No measurement stands, so there is nothing to keep. Attach a run, or choose another outcome."
            )
        return story.experiment.entries.create(
            kind=EntryKind.CLOSE, outcome=outcome, reason=reason, figures=as_json(measure(story)), by=person(by)
        )
