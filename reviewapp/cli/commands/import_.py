import gc
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Unpack

import click
import msgspec

from findings.importing.summary import ImportSummary
from reviewapp.cli.import_flags import ImportFlags
from reviewapp.cli.import_output import print_import_and_exit
from reviewapp.cli.progress import progress_bar
from verifier.readers import loose, read_reports, require_scan
from verifier.sources import Source, open_source
from verifier.sources.checkout import Checkout, checkout_of
from verifier.text import storable
from verifier.vocabulary import Severity

ImportOutcome = tuple[ImportSummary, list[str]]  # The result, and the addresses of its runs.


@click.command()
@click.argument(
    "reports", metavar="REPORT...", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True)
)
@click.option("--project", "slug", required=True, metavar="SLUG", help="Created if it is missing, except on --server.")
@click.option("--source", type=click.Path(path_type=Path), help="The scanned folder, git repository or archive.")
@click.option("--rev", default="", help="A git revision of --source, in place of its working files.")
@click.option("--scope", default="", help="Keeps this tool's runs on one part of the project apart from its others.")
@click.option("--branch", default="", help="The branch that was scanned, in place of the one that git names.")
@click.option("--full", is_flag=True, help="The scan used every rule, on every file unless the report lists its files.")
@click.option(
    "--fail-on",
    type=click.Choice([each.value for each in Severity], case_sensitive=False),
    help="Exit with 4 if a new finding has this severity or a higher one.",
)
@click.option("--server", metavar="URL", help="Upload to this server, with the token in PROOFDESK_TOKEN.")
@click.option(
    "--timeout", type=click.IntRange(1, 86_400), default=1800, metavar="SECONDS", help="How long to wait for --server."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    reports: tuple[Path, ...],
    slug: str,
    source: Path | None,
    rev: str,
    server: str | None,
    timeout: int,
    as_json: bool,
    **flags: Unpack[ImportFlags],
) -> None:
    """Anchor a report's quotes and file its findings.

    Exits with 2 for bad input, which stores nothing; 3 if the run is partial or failed; 4 for --fail-on.
    With --fail-on, it also exits with 3 if the tool could not read a new or changed file.
    """
    if rev and not source:
        raise click.UsageError("--rev needs --source.")
    flags["scope"], flags["branch"] = loose.name(storable(flags["scope"])), loose.name(storable(flags["branch"]))
    with open_source(source, rev) if source else nullcontext() as opened:
        checkout = checkout_of(opened, rev, required=not flags["branch"])
        if server is None:
            result, addresses = _import_locally(reports, slug, opened, checkout, flags)
        else:
            if checkout:
                flags["checkout"] = msgspec.json.encode(checkout).decode()
            result, addresses = _import_on_server(server, timeout, reports, slug, opened, flags)
    print_import_and_exit(result, addresses, as_json=as_json)


def _import_locally(
    reports: tuple[Path, ...], slug: str, source: Source | None, checkout: Checkout | None, flags: ImportFlags
) -> ImportOutcome:
    from reviewapp import boot

    gc.disable()  # An import makes next to no cycles, and looking for them would take a fifth of its time.
    click.get_current_context().call_on_close(gc.enable)
    read = read_reports(reports, scope=flags["scope"])
    if flags["fail_on"]:
        require_scan(read)
    if source:
        source.sizes  # noqa: B018  A damaged archive is refused before a project is made for it.
    boot.ready()
    from findings.importing.ci_builds import import_build
    from findings.importing.options import ImportOptions
    from findings.projects.actions.accounts import project_for_operator
    from reviewapp.absolute_urls import run_url

    options = ImportOptions(full=flags["full"], branch=flags["branch"], checkout=checkout)
    threshold = Severity(flags["fail_on"]) if flags["fail_on"] else None
    with progress_bar() as progress:
        result = import_build(project_for_operator(slug), read, source, options, progress, threshold)
    return result, [run_url(slug, run) for run in result.runs]


def _import_on_server(
    url: str, timeout: int, reports: tuple[Path, ...], slug: str, source: Source | None, flags: ImportFlags
) -> ImportOutcome:
    from reviewapp.cli.api_client import ApiClient
    from reviewapp.cli.remote_import import upload_import

    with closing(ApiClient(url, slug, timeout)) as server, progress_bar() as progress:
        job = upload_import(server, reports, source, flags, progress)
    assert job.result  # A job that is done has one.
    return job.result, job.pages
