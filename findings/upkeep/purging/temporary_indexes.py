"""Many references have no index, to keep imports fast. Each deleted row would then cost a scan of their tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection
from django.db.models import Model

from findings.db.bulk import run_sql
from findings.masking.ownership import references
from findings.models import Project


@contextmanager
def references_indexed(models: Sequence[type[Model]]) -> Iterator[None]:
    """For the length of a purge. Built concurrently, so that nobody in another project waits."""
    how = "" if connection.in_atomic_block else "CONCURRENTLY"
    bare = [
        (model._meta.db_table, key.column)
        for model in models
        for key in references(model)
        if key.related_model in models and not (key.db_index or key.unique)  # type: ignore[attr-defined]
        if key.related_model is not Project
    ]
    try:
        for number, (table, column) in enumerate(bare):
            run_sql(f"DROP INDEX {how} IF EXISTS purging_{number}")
            run_sql(f'CREATE INDEX {how} purging_{number} ON "{table}" ("{column}") WHERE "{column}" IS NOT NULL')
        yield
    finally:
        for number in range(len(bare)):
            run_sql(f"DROP INDEX {how} IF EXISTS purging_{number}")
