from contextlib import nullcontext
from pathlib import Path

import click

from reviewapp import boot
from reviewapp.cli.imported import report_import
from reviewapp.cli.progress import progress_bar
from reviewapp.cli.terminal import note
from verifier.readers import loose, read_reports
from verifier.sources import open_source
from verifier.text import storable


@click.command()
@click.argument(
    "reports", metavar="REPORT...", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True)
)
@click.option("--project", "slug", required=True, metavar="SLUG", help="Created if it is missing.")
@click.option("--source", type=click.Path(path_type=Path), help="The scanned folder, git repository or archive.")
@click.option("--rev", default="", help="A git revision of --source, in place of its working files.")
@click.option("--scope", default="", help="Keeps this tool's runs on one part of the project apart from its others.")
@click.option("--branch", default="", help="The branch that was scanned. Only the main branch sets presence.")
@click.option("--full", is_flag=True, help="The scan examined every file with every rule.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    reports: tuple[Path, ...],
    slug: str,
    source: Path | None,
    rev: str,
    scope: str,
    branch: str,
    full: bool,
    as_json: bool,
) -> None:
    """Anchor a report's quotes and file its findings.

    Exits with 2 for bad input, which stores nothing, and 3 if the run is partial or failed.
    """
    if rev and not source:
        raise click.UsageError("--rev needs --source.")
    read = read_reports(reports, scope=loose.name(storable(scope)))
    with open_source(source, rev) if source else nullcontext() as opened:
        if opened:
            opened.sizes  # noqa: B018  A damaged archive is refused before a project is made for it.
        boot.ready()
        from findings.actions.accounts import project_for_operator
        from findings.importing import Options, import_report
        from reviewapp.addresses import address

        options = Options(full=full, branch=loose.name(storable(branch)))
        with progress_bar() as progress:
            imported = import_report(project_for_operator(slug), read, opened, options, progress)
    for mapping in {run.mapping for run in imported.runs} - {""}:
        note(mapping)
    report_import(imported.as_json(), [address("run", slug, run.pk) for run in imported.runs], as_json=as_json)
