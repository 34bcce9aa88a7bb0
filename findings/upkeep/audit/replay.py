"""Replays a finding's events."""

from collections.abc import Iterable
from typing import Any

from findings.models import Event, Finding
from findings.models.events import FindingFields
from findings.upkeep.audit.mismatch import AuditMismatch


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
