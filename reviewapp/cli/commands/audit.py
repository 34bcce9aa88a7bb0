import sys

import click

from reviewapp import boot
from reviewapp.cli.terminal import ExitStatus, note, print_json, say


@click.command()
@click.option("--project", "slug", metavar="SLUG", help="Default: every project.")
@click.option("--repair", is_flag=True, help="First set findings' summaries to what the ledger gives.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(slug: str | None, repair: bool, as_json: bool) -> None:
    """Recompute each finding's summary and each publication's digest. Exits with 1 if anything differs."""
    boot.ready()
    from findings.models import Project
    from findings.projects.actions.accounts import existing_project
    from findings.upkeep.actions.rebuild_summaries import rebuild_summaries
    from findings.upkeep.audit import audit_project, audit_triggers

    found = [("", difference) for difference in audit_triggers()]
    for project in [existing_project(slug)] if slug else Project.objects.order_by("slug"):
        if repair:
            note(f"{project}: summaries rebuilt: {rebuild_summaries(project):,}.")
        found += [(project.slug, difference) for difference in audit_project(project)]
        note(f"{project}: findings: {project.findings.count():,}; publications: {project.publications.count():,}.")
    if as_json:
        print_json({"differences": [{"project": name or None, **each._asdict()} for name, each in found]})
    else:
        for name, difference in found:
            say(f"{name or 'database'}: {difference}")
        say(f"Differences: {len(found):,}." if found else "Nothing differs.")
    sys.exit(ExitStatus.REFUSED if found else ExitStatus.DONE)
