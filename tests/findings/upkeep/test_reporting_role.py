from contextlib import contextmanager

import psycopg
import pytest
from click.testing import CliRunner
from django.db import connection
from psycopg.errors import InsufficientPrivilege

from findings.db.bulk import run_sql
from findings.upkeep import reporting_role
from reviewapp.cli import main

pytestmark = pytest.mark.django_db(transaction=True)


def run(*arguments):
    return CliRunner().invoke(main, ["reporting-role", *arguments])


@contextmanager
def as_the_role():
    """Connects by the address that the command prints."""
    address = run().stdout.strip()
    try:
        with psycopg.connect(address, autocommit=True) as tool:
            tool.execute("SET default_transaction_read_only = off")  # As any tool can.
            yield tool
    finally:
        assert run("--drop").exit_code == 0


def refused(tool, statement):
    try:
        tool.execute(statement)
    except InsufficientPrivilege:
        return True
    return False


def test_the_role_reads_findings_and_cannot_write_them_or_read_tokens_sessions_or_password_hashes(desk):
    desk.promote(desk.finding())
    with as_the_role() as tool:
        assert tool.execute(
            "SELECT current_user, slug, title, username FROM findings_finding f"
            " JOIN findings_event e ON finding_id = f.id"
            " JOIN auth_user u ON u.id = by_id JOIN findings_project p ON p.id = project_id"
        ).fetchall() == [("proofdesk_reports", "shop", "A command is built from input", "reviewer")]
        for statement in (
            "UPDATE findings_finding SET state = 'rejected'",
            "DELETE FROM findings_finding",
            "TRUNCATE findings_clock",
            "INSERT INTO findings_tick DEFAULT VALUES",
            "SELECT password FROM auth_user",
            "SELECT email FROM auth_user",
            "SELECT content FROM findings_publication",
        ):
            assert refused(tool, statement), statement
        tables = connection.introspection.table_names()
        closed = {table for table in tables if refused(tool, f"SELECT count(*) FROM {table}")}
        assert closed == set(tables) - {*reporting_role.READABLE_TABLES, *reporting_role.READABLE_COLUMNS}
        assert closed >= {"django_session", "findings_token", "findings_signinlink", "findings_excerpt"}


def test_a_table_that_is_added_later_is_closed_and_a_stray_grant_is_taken_back():
    with as_the_role() as tool:
        run_sql("CREATE TABLE added_later (secret text)")
        assert refused(tool, "SELECT * FROM added_later")
        run_sql("GRANT SELECT ON added_later TO proofdesk_reports")
        assert not refused(tool, "SELECT * FROM added_later")
        assert run().exit_code == 0
        assert refused(tool, "SELECT * FROM added_later")
        run_sql("DROP TABLE added_later")


def test_no_role_is_made_while_everyone_may_read_a_closed_table():
    run_sql("GRANT SELECT ON django_session TO PUBLIC")
    result = run()
    run_sql("REVOKE SELECT ON django_session FROM PUBLIC")
    assert (result.exit_code, "django_session" in result.stderr) == (2, True)
    assert run_sql("SELECT 1 FROM pg_roles WHERE rolname = 'proofdesk_reports'") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["proofdesk", "--drop"], "did not make it"), (['a"; --'], "lower-case"), (["public"], "none of PostgreSQL's")],
)
def test_another_role_and_a_bad_name_are_left_alone(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
