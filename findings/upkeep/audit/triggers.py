from collections.abc import Iterator

import pgtrigger

from findings.db.bulk import run_sql
from findings.upkeep.audit.mismatch import AuditMismatch


def audit_triggers() -> Iterator[AuditMismatch]:
    """The triggers by which PostgreSQL keeps the ledger append-only."""
    enabled = {name for (name,) in run_sql("SELECT tgname FROM pg_trigger WHERE tgenabled IN ('O', 'A')")}
    for model, trigger in pgtrigger.registered():
        if trigger.get_pgid(model) not in enabled:
            yield AuditMismatch("table", model._meta.db_table, f"the trigger {trigger.name}", "off", "on")
