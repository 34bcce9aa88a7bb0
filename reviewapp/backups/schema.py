"""What the database holds: its migrations, tables, columns and sequences."""

from importlib.util import find_spec
from pkgutil import iter_modules

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from findings.db.bulk import run_sql

MigrationKey = tuple[str, str]  # An app's label, and a name.

_COLUMNS = """
    SELECT attname, pg_get_serial_sequence(attrelid::regclass::text, attname) FROM pg_attribute
    WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ORDER BY attname
"""


def applied_migrations() -> list[MigrationKey]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def shipped_migrations() -> set[MigrationKey]:
    """The migrations of this release, found by file name without importing them."""
    found = set()
    for app in apps.get_app_configs():
        if (package := MigrationLoader.migrations_module(app.label)[0]) and (spec := find_spec(package)):
            found |= {(app.label, module.name) for module in iter_modules(spec.submodule_search_locations or [])}
    return found


def unknown_migrations(migrations: list[MigrationKey], loader: MigrationLoader) -> str:
    """The names of the migrations that this release does not have, joined by commas."""
    replaced = {old for each in loader.disk_migrations.values() for old in each.replaces}
    return ", ".join(".".join(each) for each in migrations if each not in {*loader.disk_migrations, *replaced})


def tables() -> list[str]:
    """Proofdesk's tables in the database, including those that another release's migrations made."""
    registered = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    prefixes = tuple(f"{label}_" for label, _ in applied_migrations())
    return [name for name in connection.introspection.table_names() if name in registered or name.startswith(prefixes)]


def columns(table: str) -> dict[str, str | None]:
    """The table's columns except generated ones, each with its sequence if it has one."""
    return dict(run_sql(_COLUMNS, table))


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))
