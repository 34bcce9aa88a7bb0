"""Replays the ledger: what runs said of each finding, and what its events set."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from findings.models import Event, Finding, Run, Sightings
from findings.models.events import FindingFields
from findings.upkeep.audit.mismatch import AuditMismatch
from findings.vocabulary import RunChange
from verifier.vocabulary import Presence


@dataclass(slots=True)
class ReplayedSighting:
    anchoring_id: int
    presence: Presence
    branch: str


def replay_runs(runs: QuerySet[Run]) -> dict[int, ReplayedSighting]:
    """By finding, for the runs of one tool and scope."""
    sighted: dict[int, ReplayedSighting] = {}
    lists = Sightings.objects.filter(run__in=runs).order_by("run", "id")
    columns = ("change", "findings", "anchorings", "run__branch", "run__scanned_at", "run__previous__scanned_at")
    for change, findings, anchorings, branch, scanned_at, previous_at in lists.values_list(*columns).iterator(5):
        late = previous_at is not None and scanned_at < previous_at
        for finding, anchoring in zip(findings, anchorings, strict=True):
            if finding not in sighted:
                sighted[finding] = ReplayedSighting(
                    anchoring, Presence.UNREPORTED if late else Presence.PRESENT, branch
                )
            elif change in (RunChange.GONE, RunChange.UNREPORTED):
                sighted[finding].presence = Presence(change)
            elif not late and branch in ("", sighted[finding].branch):
                sighted[finding] = ReplayedSighting(anchoring, Presence.PRESENT, branch)
    return sighted


def replay_events(events: Iterable[Event]) -> tuple[dict[str, Any], list[AuditMismatch]]:
    """The finding's fields after its events, and each event that does not follow from those before it.

    It reads the events' JSON untyped, since an audit must name a damaged value and not fail on it.
    """
    fields, breaks = dict(_UNDECIDED), []
    for event in events:
        for name, before in event.before.items():
            # An import flags a finding without locking it, so it may not have seen the latest flag.
            if name != "flag" and fields.get(name, before) != before:
                breaks.append(AuditMismatch("event", event.pk, f"the earlier {name}", before, fields[name]))
        if event.version not in (None, fields["version"] + 1):
            breaks.append(AuditMismatch("event", event.pk, "version", event.version, fields["version"] + 1))
        fields |= event.after | {"version": event.version or fields["version"]}
    return fields, breaks


def _default(name: str) -> Any:
    field: Any = Finding._meta.get_field(name)
    return field.db_default if field.has_db_default() else field.get_default()


_UNDECIDED = {name: _default(name) for name in ("version", *FindingFields.__struct_fields__)}
