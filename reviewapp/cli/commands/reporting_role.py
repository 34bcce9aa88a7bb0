import secrets
from urllib.parse import quote, urlencode

import click

from reviewapp import boot
from reviewapp.cli.terminal import note, say, warn


@click.command()
@click.argument("name", default="proofdesk_reports")
@click.option("--new-password", is_flag=True, help="Replace the password of a role that exists.")
@click.option("--sql", "only_sql", is_flag=True, help="Change nothing; print the statements for an administrator.")
@click.option("--drop", is_flag=True, help="Remove the role.")
def command(name: str, new_password: bool, only_sql: bool, drop: bool) -> None:
    """Create a read-only PostgreSQL role for reporting tools, and print its address. It reads every project."""
    if new_password + only_sql + drop > 1:
        raise click.UsageError("Give only one of --new-password, --sql and --drop.")
    boot.ready()
    from findings.upkeep import reporting_role

    if drop:
        reporting_role.drop_role(name)
        note(f"The role {name} is removed.")
    elif only_sql:
        for statement in reporting_role.statements(name):
            say(f"{statement};")
        note(f"Then give it a password, in psql with: \\password {name}")
    else:
        password = secrets.token_urlsafe(24)
        _print_address(name, password if reporting_role.set_up_role(name, password, new_password=new_password) else "")


def _print_address(name: str, password: str) -> None:
    from django.db import connection

    server = connection.connection.info
    if boot.embedded_database():
        password = ""
        warn(
            "the embedded database asks for no password, and only its own system user and root can reach its socket. "
            "Whatever reaches it can sign in as any role, so here this role prevents accidents and confines nobody. "
            "To confine a tool, use a database of your own with DATABASE_URL."
        )
    else:
        note("Its password is shown only now." if password else "Its rights are renewed; its password is unchanged.")
    who, database = f"{name}:{password}" if password else name, quote(server.dbname, safe="")
    options = {key: value for key, value in server.get_parameters().items() if key == "sslmode"}
    if server.host.startswith("/"):
        place, options = "", {"host": server.host, "port": str(server.port)}
    else:
        place = f"[{server.host}]:{server.port}" if ":" in server.host else f"{server.host}:{server.port}"
    say(f"postgresql://{who}@{place}/{database}?{urlencode(options, safe='/', quote_via=quote)}".removesuffix("?"))
