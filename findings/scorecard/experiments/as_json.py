from typing import TypedDict

from findings.scorecard.experiments.log import ExperimentHistory
from findings.scorecard.experiments.measurements import RunColumn, columns


class EntryJson(TypedDict):
    kind: str
    run: int | None
    outcome: str | None
    reason: str
    correction: int | None
    author: str
    at: str


class ExperimentJson(TypedDict):
    number: int
    title: str
    hypothesis: str
    status: str
    author: str
    opened_at: str
    entries: list[EntryJson]


class MeasuredValueJson(TypedDict):
    text: str
    query: str
    key: int | None


class MeasurementJson(TypedDict):
    run: int
    reviewer: str
    figures: dict[str, MeasuredValueJson]
    after_key: bool
    voided_by: int | None


class MeasuredExperimentJson(ExperimentJson):
    measurements: list[MeasurementJson]


def experiment_json(history: ExperimentHistory) -> ExperimentJson:
    experiment = history.experiment
    return {
        "number": experiment.number,
        "title": experiment.title,
        "hypothesis": experiment.hypothesis,
        "status": history.status,
        "author": experiment.author,
        "opened_at": experiment.at.isoformat(),
        "entries": [
            {
                "kind": entry.kind,
                "run": entry.run_id,
                "outcome": entry.outcome or None,
                "reason": entry.reason,
                "correction": entry.number,
                "author": entry.author,
                "at": entry.at.isoformat(),
            }
            for entry in history.entries
        ],
    }


def measured_json(history: ExperimentHistory) -> MeasuredExperimentJson:
    return {**experiment_json(history), "measurements": [_measurement_json(column) for column in columns(history)]}


def _measurement_json(column: RunColumn) -> MeasurementJson:
    measurement = column.measurement
    return {
        "run": measurement.run,
        "reviewer": measurement.reviewer,
        "figures": {
            name: {"text": value.text, "query": value.query, "key": value.key}
            for name, value in measurement.figures.items()
        },
        "after_key": measurement.after_key,
        "voided_by": column.correction.number if column.correction else None,
    }
