"""Gets a process ready to use the ledger, whether or not `proofdesk up` is running."""

import os

from reviewapp.cli.terminal import fail
from reviewapp.home import Home
from reviewapp.services.postgres import Cluster
from verifier.errors import BadInput

_MIGRATION_LOCK = 0x70726F6F66


def embedded_database() -> Cluster | None:
    return None if os.environ.get("DATABASE_URL") else Cluster(Home.find())


def load_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings.live")
    django.setup()


def ready() -> None:
    """Starts the embedded database if it is not running, loads Django, and brings the tables up to date."""
    if cluster := embedded_database():
        cluster.start()
    load_django()
    migrate()


def migrate() -> None:
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise BadInput(f"The database cannot be reached: {str(error).strip().splitlines()[0]}") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            call_command("migrate", verbosity=0, skip_checks=True)
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings.live")
    needs_database = arguments[1:2] not in ([], ["help"], ["--help"], ["version"], ["check"], ["collectstatic"])
    try:
        if needs_database and (cluster := embedded_database()):
            cluster.start()
        execute_from_command_line(arguments)
    except BadInput as error:
        fail(str(error))
