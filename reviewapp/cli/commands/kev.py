from typing import BinaryIO

import click

from reviewapp import boot
from reviewapp.cli.terminal import say, warn
from verifier.errors import BadInput
from verifier.kev import MAX_BYTES, read_catalogue
from verifier.text import count


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--project", "slugs", multiple=True, metavar="SLUG", help="Without it: every project that remediates.")
def command(file: BinaryIO, slugs: tuple[str, ...]) -> None:
    """Load your copy of CISA's Known Exploited Vulnerabilities file (JSON or CSV), for deadlines and the queue."""
    catalogue = read_catalogue(file.name, file.read(MAX_BYTES + 1))
    boot.ready()
    from findings.models import Project
    from findings.projects.actions.accounts import existing_project
    from findings.remediation.actions.deadline_policy import load_kev

    projects = [existing_project(slug) for slug in slugs] or list(Project.objects.filter(remediates=True))
    if not projects:
        raise BadInput("No project has remediation switched on. Name one with --project.")
    for project in projects:
        listed = count(load_kev(project, catalogue, by=None), "finding")
        say(f"{project.slug}: loaded {count(len(catalogue.due), 'entry', 'entries')}; they list {listed}")
        if not project.remediates:
            warn(f"remediation is switched off in {project.slug}, so no deadline follows yet")
