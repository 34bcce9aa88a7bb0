import click

from reviewapp import boot
from reviewapp.cli.terminal import note
from verifier.errors import BadInput


@click.command()
def command() -> None:
    """Stop the embedded database, which any command starts when it needs it."""
    if (cluster := boot.embedded_database()) is None:
        note("DATABASE_URL names the database, so there is no embedded one to stop.")
        return
    try:
        with cluster.home.lock("up", wait=False):
            note("The embedded database has stopped." if cluster.stop() else "The embedded database was not running.")
    except BlockingIOError as error:
        raise BadInput("`proofdesk up` is using the database. Stop it first, with Ctrl-C or SIGTERM.") from error
