from django.db.models import Max

from findings.errors import Refused
from findings.models import Project
from findings.models.scorecard import EntryKind, Experiment
from findings.scorecard.experiments.locked_log import Author, author_fields, locked_log, run_of
from findings.user_text import clean_user_text, require_text
from verifier import limits


def open_experiment(
    project: Project, *, by: Author, title: str, hypothesis: str, baseline: int | None = None
) -> Experiment:
    """`baseline` is an earlier run to compare with. It is named now, so that nobody can pick a flattering one later."""
    with locked_log(project, by):
        title = " ".join(clean_user_text(require_text(title, "An experiment needs a title."), project.pk).split())
        if len(title) > limits.TITLE_CHARACTERS:
            raise Refused(f"The title has {len(title):,} characters; the limit is {limits.TITLE_CHARACTERS}.")
        experiment = project.experiments.create(
            number=(project.experiments.aggregate(last=Max("number"))["last"] or 0) + 1,
            title=title,
            hypothesis=clean_user_text(
                require_text(hypothesis, "Say what you expect, before any run starts."), project.pk
            ),
            **author_fields(by),
        )
        if baseline is not None:
            experiment.entries.create(kind=EntryKind.BASELINE, run=run_of(project, baseline), **author_fields(by))
        return experiment
