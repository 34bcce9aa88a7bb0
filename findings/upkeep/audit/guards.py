from collections.abc import Iterator

import pgtrigger

from findings.db.bulk import fetch
from findings.upkeep.audit.difference import Difference


def audit_guards() -> Iterator[Difference]:
    """The triggers by which PostgreSQL keeps the ledger append-only."""
    enabled = {name for (name,) in fetch("SELECT tgname FROM pg_trigger WHERE tgenabled IN ('O', 'A')")}
    for model, trigger in pgtrigger.registered():
        if trigger.get_pgid(model) not in enabled:
            yield Difference("table", model._meta.db_table, f"the trigger {trigger.name}", "off", "on")
