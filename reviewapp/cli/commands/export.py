import sys

import click

from reviewapp import boot


@click.command()
@click.option("--project", "slug", required=True, metavar="SLUG")
@click.option("--format", "kind", type=click.Choice(["json"], case_sensitive=False), default="json", show_default=True)
def command(slug: str, kind: str) -> None:
    """Write a project's findings to standard output."""
    boot.ready()
    from findings.actions.accounts import existing_project
    from findings.exports import as_json

    sys.stdout.writelines(as_json.write(existing_project(slug)))
