import click

from reviewapp import boot
from reviewapp.services import roles


@click.command()
def command() -> None:
    """Send the recurring tasks, such as the sweep for lost jobs. One is enough, and a second does no harm."""
    boot.ready()
    roles.become(roles.scheduler())
