"""The log as Markdown."""

from collections.abc import Iterator

from findings.models import Project
from findings.scorecard.experiments.log import ExperimentHistory, experiments
from findings.scorecard.experiments.measurements import RunColumn, columns, rows
from verifier.markdown.to_commonmark import escape_inline, escape_paragraphs


def write(project: Project) -> Iterator[str]:
    yield f"# Experiments in {escape_inline(project.name)}\n"
    for experiment in experiments(project).order_by("number").iterator(100):
        yield "".join(f"\n{block}\n" for block in _blocks(ExperimentHistory.of(experiment)))


def _blocks(history: ExperimentHistory) -> Iterator[str]:
    experiment, listed = history.experiment, columns(history)
    yield f"## {experiment.number}. {escape_inline(experiment.title)} ({history.status})"
    yield f"**Hypothesis**, by {escape_inline(experiment.author)}, {experiment.at:%Y-%m-%d %H:%M} UTC:"
    yield escape_paragraphs(experiment.hypothesis)
    if listed:
        table = [
            ["", *(_struck(_heading(column), column) for column in listed)],
            ["---"] * (len(listed) + 1),
            *(
                [escape_inline(name), *(_struck(escape_inline(f.text), column) for column, f in cells)]
                for name, cells in rows(listed)
            ),
        ]
        yield "\n".join(f"| {' | '.join(row)} |" for row in table)
    for entry in history.entries:
        yield f"**{escape_inline(entry.author)} {entry.summary}**, {entry.at:%Y-%m-%d %H:%M} UTC"
        if entry.reason:
            yield escape_paragraphs(entry.reason)


def _heading(column: RunColumn) -> str:
    marks = ["baseline"] * (column.entry.kind == "baseline") + ["made after the key"] * column.measurement.after_key
    return f"Run {column.measurement.run}: {escape_inline(column.measurement.reviewer)}" + "".join(
        f" ({m})" for m in marks
    )


def _struck(text: str, column: RunColumn) -> str:
    return f"~~{text}~~" if column.correction else text
