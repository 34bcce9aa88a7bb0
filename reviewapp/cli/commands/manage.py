import click

from reviewapp import boot


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, as manage.py does in a checkout."""
    boot.manage(["proofdesk manage", *arguments])
