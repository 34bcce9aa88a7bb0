"""The log as Markdown."""

from collections.abc import Iterator

from findings.models import Project
from findings.publishing.exports.as_markdown import inline, prose
from findings.scorecard.experiments.log import Story, experiments
from findings.scorecard.experiments.measurements import Column, columns, rows


def write(project: Project) -> Iterator[str]:
    yield f"# Experiments in {inline(project.name)}\n"
    for experiment in experiments(project).order_by("number").iterator(100):
        yield "".join(f"\n{block}\n" for block in _blocks(Story.of(experiment)))


def _blocks(story: Story) -> Iterator[str]:
    experiment, listed = story.experiment, columns(story)
    yield f"## {experiment.number}. {inline(experiment.title)} ({story.status})"
    yield f"**Hypothesis**, by {inline(experiment.author)}, {experiment.at:%Y-%m-%d %H:%M} UTC:"
    yield prose(experiment.hypothesis)
    if listed:
        table = [
            ["", *(_struck(_heading(column), column) for column in listed)],
            ["---"] * (len(listed) + 1),
            *(
                [inline(name), *(_struck(inline(f.text), column) for column, f in cells)]
                for name, cells in rows(listed)
            ),
        ]
        yield "\n".join(f"| {' | '.join(row)} |" for row in table)
    for entry in story.entries:
        yield f"**{inline(entry.author)} {entry.summary}**, {entry.at:%Y-%m-%d %H:%M} UTC"
        if entry.reason:
            yield prose(entry.reason)


def _heading(column: Column) -> str:
    marks = ["baseline"] * (column.entry.kind == "baseline") + ["made after the key"] * column.measurement.after_key
    return f"Run {column.measurement.run}: {inline(column.measurement.reviewer)}" + "".join(f" ({m})" for m in marks)


def _struck(text: str, column: Column) -> str:
    return f"~~{text}~~" if column.correction else text
