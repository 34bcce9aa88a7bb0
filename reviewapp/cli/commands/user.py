import sys

import click

from findings.vocabulary import MemberRole
from reviewapp import boot
from reviewapp.cli.terminal import note, say
from verifier.errors import BadInput


@click.group()
def command() -> None:
    """Add people, and help them sign in."""


@command.command()
@click.argument("name")
@click.option("--project", "slug", required=True, metavar="SLUG", help="Created if it is missing.")
@click.option("--role", required=True, type=click.Choice([role.value for role in MemberRole], case_sensitive=False))
@click.option("--email", default="", help="Where their notices go.")
@click.option("--password-stdin", is_flag=True, help="Read a password from standard input, and print no link.")
def add(name: str, slug: str, role: str, email: str, password_stdin: bool) -> None:
    """Add a person to a project, or set the role of one who is in it."""
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    boot.ready()
    from findings.actions.accounts import add_user
    from reviewapp.addresses import sign_in_address

    user = add_user(name, slug, MemberRole(role), password=password, email=email)
    note(f"{user.username} has the role {role} in {slug}.")
    if not user.has_usable_password():
        note("This link signs them in once, within 24 hours:")
        say(sign_in_address(user))


@command.command()
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs a person in once, within 24 hours. Without NAME: the operator."""
    boot.ready()
    from django.contrib.auth.models import User

    from findings.actions.accounts import operator
    from reviewapp.addresses import sign_in_address

    user = User.objects.filter(username__iexact=name, is_active=True).first() if name else operator()
    if user is None:
        raise BadInput(f"There is no active account called {name}.")
    say(sign_in_address(user))
