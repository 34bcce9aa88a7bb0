from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from findings.db.bulk import run_sql


@contextmanager
def snapshot() -> Iterator[None]:
    """A read-only transaction in which every query sees the same state. It blocks no writer."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            run_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
