"""Compares the inbox with what its rules give."""

from collections.abc import Iterator

from findings.inbox.refresh import all_work, compared_turns, values_of
from findings.models import Project
from findings.upkeep.audit.mismatch import AuditMismatch


def audit_turns(project: Project) -> Iterator[AuditMismatch]:
    for stored, expected in compared_turns(*all_work(project)):
        for key in sorted(stored.keys() | expected.keys()):
            was, due = (values_of(turns[key]) if key in turns else None for turns in (stored, expected))
            if was != due:
                yield AuditMismatch("turn", key, "its row", was, due)
