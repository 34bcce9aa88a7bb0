from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from findings.db.bulk import run_sql


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database at one moment, and nobody waits for it."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            run_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
