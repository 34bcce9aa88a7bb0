from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from findings.errors import NotFound, Refused
from findings.models import Event

LIMIT = 1000


@dataclass
class BulkOutcome:
    done: list[Event] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)  # Why, by finding id.


def in_bulk(versions: Mapping[int, int], act: Callable[[int, int], Event]) -> BulkOutcome:
    """Calls one action for each finding id and the version that the person saw. A refusal stops only its own."""
    if not versions:
        raise Refused("Select at least one finding.")
    if len(versions) > LIMIT:
        raise Refused(f"At most {LIMIT:,} findings can be decided at once.")
    outcome = BulkOutcome()
    for finding_id, version in versions.items():
        try:
            outcome.done.append(act(finding_id, version))
        except (Refused, NotFound) as refusal:
            outcome.refused[finding_id] = str(refusal)
    return outcome
