from typing import Any

from msgspec import to_builtins

from findings.scorecard.experiments.log import ExperimentHistory
from findings.scorecard.experiments.measurements import columns


def experiment_json(story: ExperimentHistory) -> dict[str, Any]:
    experiment = story.experiment
    return {
        "number": experiment.number,
        "title": experiment.title,
        "hypothesis": experiment.hypothesis,
        "status": story.status,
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
            for entry in story.entries
        ],
    }


def measured_json(story: ExperimentHistory) -> dict[str, Any]:
    measurements = [
        to_builtins(column.measurement) | {"voided_by": column.correction and column.correction.number}
        for column in columns(story)
    ]
    return experiment_json(story) | {"measurements": measurements}
