import click

from reviewapp import boot
from reviewapp.services import process_types


@click.command()
def command() -> None:
    """Send the recurring tasks, such as the sweep for lost jobs. One is enough, and a second does no harm."""
    boot.ready()
    process_types.exec_process(process_types.scheduler())
