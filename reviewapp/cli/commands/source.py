from pathlib import Path

import click

from reviewapp import boot
from reviewapp.cli.progress import progress_bar
from reviewapp.cli.terminal import note, print_json, say, warn
from verifier.readers import loose
from verifier.sources import open_source
from verifier.sources.checkout import checkout_of
from verifier.text import count, storable


@click.group()
def command() -> None:
    """Give a project source to read and search."""


@command.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", "slug", required=True, metavar="SLUG", help="Created if it is missing.")
@click.option("--rev", default="", help="A git revision of PATH, in place of its working files.")
@click.option("--scope", default="", help="Keeps this part of the project apart from its others.")
@click.option("--branch", default="", help="The source's branch, in place of the one that git names.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def add(path: Path, slug: str, rev: str, scope: str, branch: str, as_json: bool) -> None:
    """Pin a folder, a git revision or an archive, with no report, and index it. Nothing is scanned."""
    with open_source(path, rev) as source:
        checkout = checkout_of(source, rev, required=not branch)
        source.require_files()  # Before a project is made for it.
        boot.ready()
        from findings.importing.add_source import add_source
        from findings.importing.options import ImportOptions
        from findings.projects.actions.accounts import project_for_operator
        from findings.source.index.building import build_index
        from reviewapp.absolute_urls import run_url

        options = ImportOptions(branch=loose.name(storable(branch)), checkout=checkout)
        with progress_bar() as progress:
            added = add_source(project_for_operator(slug), source, options, progress, loose.name(storable(scope)))
            [run], files = added.runs, len(source.sizes)
            assert run.source
            build_index(run.project, run.source, progress)
        facts = {"run": run.pk, "files": files, "digest": source.digest, "revision": run.commit or source.revision}
    if run.branch:
        note(f"{run.branch} is not the project's main branch, so this is not its latest source.")
    for warning in added.warnings:
        warn(warning)
    if as_json:
        print_json(facts | {"branch": run.branch, "unchanged": bool(added.repeated), "warnings": added.warnings})
    elif added.repeated:
        say(f"Nothing changed: run {run.pk} has the same source.")
    else:
        say(f"Run {run.pk} pins {count(files, 'file')} of {source.name}. Nothing was scanned.")
    (note if as_json else say)(run_url(slug, run.pk))
