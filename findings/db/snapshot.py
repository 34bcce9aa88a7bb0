from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from findings.db.bulk import fetch


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database at one moment, and nobody waits for it."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            fetch("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
