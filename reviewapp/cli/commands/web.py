import click

from reviewapp import boot
from reviewapp.services import process_types
from reviewapp.services.processes import HOST, listen


@click.command()
@click.option("--host", default=HOST, show_default=True, help="Only your TLS proxy should be able to reach it.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
@click.option("--threads", type=click.IntRange(2), default=8, show_default=True, help="Each holds a connection.")
def command(host: str, port: int, processes: int, threads: int) -> None:
    """Serve the pages and the API. Run as many as you like."""
    listener = listen(port, host)
    boot.ready()
    listener.set_inheritable(True)
    process_types.exec_process(process_types.web(f"fd://{listener.fileno()}", processes, threads))
