"""Gets a process ready to use the ledger, whether or not `proofdesk up` is running."""

import os

from findings.db.outages import outage_message
from reviewapp.cli.terminal import fail
from reviewapp.data_folder import DataFolder
from reviewapp.services.postgres import PostgresCluster
from verifier.errors import BadInput

_WITHOUT_DATABASE = ("", "help", "--help", "-h", "version", "--version", "check", "collectstatic")


def embedded_database() -> PostgresCluster | None:
    return None if os.environ.get("DATABASE_URL") else PostgresCluster(DataFolder.find())


def load_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings.live")
    django.setup()


def connect() -> None:
    """Loads Django, and starts the embedded database if it is not running."""
    from django.db import OperationalError, connection

    load_django()
    if cluster := embedded_database():
        cluster.start()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise BadInput(f"The database cannot be reached: {str(error).strip().splitlines()[0]}") from error


def ready() -> None:
    """Connects as `connect` does, applies any missing migrations, and deletes expired automatic backups."""
    connect()
    from reviewapp.backups.automatic import expire_backups
    from reviewapp.backups.upgrade import upgrade

    upgrade()
    expire_backups()


def manage(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    try:
        load_django() if "".join(arguments[1:2]) in _WITHOUT_DATABASE else connect()
        execute_from_command_line(arguments)
    except BadInput as error:
        fail(str(error))
    except Exception as error:
        if cause := outage_message(error):
            fail(cause)
        raise
