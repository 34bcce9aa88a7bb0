import click

from findings.jobs.queues import JobQueue
from reviewapp import boot
from reviewapp.services import process_types


@click.command()
@click.option(
    "--queue", "queues", multiple=True, type=click.Choice([each.value for each in JobQueue]), help="Default: all."
)
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True, help="Jobs at one time.")
def command(queues: tuple[str, ...], processes: int) -> None:
    """Run imports, model calls and upkeep. Run as many as you like, and at least one for each queue."""
    boot.ready()
    process_types.exec_process(process_types.worker(queues or JobQueue, processes))
