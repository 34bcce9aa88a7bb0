import click

from reviewapp import boot
from reviewapp.cli.terminal import note


@click.command()
@click.argument("slug")
@click.option(
    "--last-publication",
    type=click.IntRange(1, 1_000_000),
    metavar="NUMBER",
    help="The last number that was given, if the project published after the backup was made.",
)
def command(slug: str, last_publication: int | None) -> None:
    """Turn a restored project's public pages and tokens on again."""
    boot.ready()
    from findings.projects.actions.accounts import existing_project
    from findings.publishing.numbering import last_number, reserve_numbers
    from findings.upkeep.actions.pause_project import resume_project

    project = existing_project(slug)
    if last_publication:
        reserve_numbers(slug, last_publication)
    resume_project(project)
    note(f"{slug} is resumed. Its next publication is number {last_number(project) + 1}.")
