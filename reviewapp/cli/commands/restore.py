from contextlib import ExitStack
from pathlib import Path

import click

from reviewapp import boot
from reviewapp.cli.terminal import note
from reviewapp.data_folder import DataFolder
from verifier.errors import BadInput


@click.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--replace", is_flag=True, help="Back up what this installation holds, then replace it.")
def command(file: Path, replace: bool) -> None:
    """Restore a backup of this or an earlier release. Without --replace, only where there is no data."""
    with ExitStack() as held:
        try:
            held.enter_context(DataFolder.find().lock("up", wait=False))
        except BlockingIOError as error:
            raise BadInput("`proofdesk up` is using the data. Stop it first, with Ctrl-C or SIGTERM.") from error
        boot.connect()
        from reviewapp.backups.restore import restore

        manifest = restore(file, replace=replace, tell=note)
    note(f"Restored {manifest}, as they were at {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    note(
        "Everyone is signed out. People and tokens that were removed since the backup are back, "
        "and the numbers of later publications will be given again."
    )
