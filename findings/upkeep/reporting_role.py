"""A PostgreSQL role for reporting tools. It reads what is listed here and nothing else, so a new table is closed."""

import re

from django.db import ProgrammingError, connection, transaction
from psycopg import sql
from psycopg.errors import InsufficientPrivilege

from findings.db.bulk import run_sql
from findings.errors import Refused

READABLE_TABLES = (
    "findings_absence",
    "findings_clock",
    "findings_discovery",
    "findings_event",
    "findings_exploited",
    "findings_finding",
    "findings_gap",
    "findings_proposal",
    "findings_ratification",
    "findings_run",
    "findings_setaside",
    "findings_sightings",
    "findings_tick",
    "findings_unknown",
    "findings_verification",
)
READABLE_COLUMNS = {
    "auth_user": ("id", "username"),
    "findings_project": ("id", "slug", "name", "created_at"),
    "findings_publication": ("id", "project_id", "number", "finding_id", "by_id", "digest"),
}

_ROLE_COMMENT = "Proofdesk reporting role"
_NAME = re.compile(r"(?!pg_|public$|none$)[a-z_][a-z0-9_]{0,62}")
_EXCESS_PRIVILEGES = """
    SELECT DISTINCT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p', 'v', 'm')
    AND attnum > 0 AND NOT attisdropped AND (
        has_any_column_privilege(%s, pg_class.oid, 'INSERT, UPDATE')
        OR has_table_privilege(%s, pg_class.oid, 'DELETE, TRUNCATE')
        OR has_column_privilege(%s, pg_class.oid, attnum, 'SELECT')
        AND NOT (relname = ANY(%s) OR relname || '.' || attname = ANY(%s))
    ) ORDER BY relname
"""


def set_up_role(name: str, password: str, *, new_password: bool = False) -> bool:
    """Creates the role or renews its rights. Returns whether it now has `password`; one that exists keeps its own."""
    try:
        with transaction.atomic():
            exists = _exists(name)
            _execute([*([] if exists else _creation(name)), *_grants(name)])
            if new_password or not exists:
                # Hashed here, so that the password is in no statement that a server could log.
                hashed = connection.connection.pgconn.encrypt_password(
                    password.encode(), name.encode(), b"scram-sha-256"
                )
                _execute([_statement("ALTER ROLE {role} PASSWORD {hashed}", name, hashed=sql.Literal(hashed.decode()))])
            _check_privileges(name)
    except ProgrammingError as error:
        raise _unprivileged(error) from error
    return new_password or not exists


def drop_role(name: str) -> None:
    try:
        with transaction.atomic():
            if not _exists(name):
                raise Refused(f"There is no role called {name}.")
            revoked = ("ALL TABLES IN SCHEMA {schema}", "SCHEMA {schema}", "DATABASE {database}")
            _execute([_statement(f"REVOKE ALL ON {what} FROM {{role}}", name) for what in revoked])
            _execute([_statement("DROP ROLE {role}", name)])
    except ProgrammingError as error:
        raise _unprivileged(error) from error


def statements(name: str) -> list[str]:
    """For a database's administrator to run, where Proofdesk's own role may not create roles."""
    return [*([] if _exists(name) else _creation(name)), *_grants(name)]


def _exists(name: str) -> bool:
    if not _NAME.fullmatch(name):
        raise Refused(
            "A role's name has up to 63 lower-case letters, digits and underscores, and is none of PostgreSQL's."
        )
    found = run_sql("SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname = %s", name)
    if found and found[0][0] != _ROLE_COMMENT:
        raise Refused(f"The role {name} exists, and this command did not make it. Choose another name.")
    return bool(found)


def _creation(name: str) -> list[str]:
    return [
        _statement("CREATE ROLE {role} LOGIN NOINHERIT CONNECTION LIMIT 10", name),
        _statement("COMMENT ON ROLE {role} IS {mark}", name, mark=sql.Literal(_ROLE_COMMENT)),
        # Defaults that a tool can change. What stops a write is that no right to write is granted.
        _statement("ALTER ROLE {role} SET default_transaction_read_only = on", name),
        _statement("ALTER ROLE {role} SET statement_timeout = '5min'", name),
        _statement("ALTER ROLE {role} SET idle_in_transaction_session_timeout = '5min'", name),
    ]


def _grants(name: str) -> list[str]:
    readable = [f"SELECT ON {table}" for table in READABLE_TABLES]
    readable += [f"SELECT ({', '.join(columns)}) ON {table}" for table, columns in READABLE_COLUMNS.items()]
    return [
        _statement("REVOKE ALL ON ALL TABLES IN SCHEMA {schema} FROM {role}", name),
        *(
            _statement(f"GRANT {right} TO {{role}}", name)
            for right in ("CONNECT ON DATABASE {database}", "USAGE ON SCHEMA {schema}", *readable)
        ),
    ]


def _statement(text: str, name: str, **more: sql.Composable) -> str:
    [(database, schema)] = run_sql("SELECT current_database(), current_schema()")
    names = {"role": name, "database": database, "schema": schema}
    return sql.SQL(text).format(**{key: sql.Identifier(each) for key, each in names.items()}, **more).as_string()


def _execute(texts: list[str]) -> None:
    with connection.cursor() as cursor:
        for text in texts:
            cursor.execute(text)


def _check_privileges(name: str) -> None:
    """A right that was granted to PUBLIC, or through another role, is not ours to revoke, and would undo the list."""
    columns = [f"{table}.{column}" for table, listed in READABLE_COLUMNS.items() for column in listed]
    if beyond := [row[0] for row in run_sql(_EXCESS_PRIVILEGES, name, name, name, list(READABLE_TABLES), columns)]:
        raise Refused(
            f"{name} could read or write more than it should in {', '.join(beyond[:5])}, by a right that was granted "
            "to PUBLIC or to another role. Revoke that first. Nothing was changed."
        )


def _unprivileged(error: ProgrammingError) -> Exception:
    if not isinstance(error.__cause__, InsufficientPrivilege):
        return error
    return Refused(
        "Proofdesk's database role may not manage this role. Give --sql, and have an administrator run that."
    )
