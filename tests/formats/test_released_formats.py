import json
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from msgspec.structs import replace

from findings.importing.import_report import import_report
from findings.models import Project
from findings.source.pinning import reopen_source
from findings.upkeep.audit import audit_project, audit_triggers
from reviewapp.backups.restore import restore
from tests.formats import fixture
from verifier.readers import read_report

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))


def open_fixture(folder):
    expected = json.loads((folder / "expected.json").read_text())
    restore(folder / "backup.zip", replace=True, tell=lambda line: None)
    project = Project.objects.get()
    assert (fixture.ledger_facts(), fixture.run_facts(folder / "run.json")) == (expected["ledger"], expected["run"])
    assert [*audit_triggers(), *audit_project(project)] == []

    client = Client()
    client.force_login(User.objects.get(username="owner"), "django.contrib.auth.backends.ModelBackend")
    pages = [f"/findings/{finding.pk}/" for finding in project.findings.all()]
    pages += [f"/p/shop/publications/{each.number}/" for each in project.publications.all()]
    assert {page: client.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)

    report = read_report(folder / "run.json")
    with reopen_source(project.runs.earliest("id").source) as source:
        again = import_report(project, replace(report, sha256="another"), source).summary()
    assert (again.new, again.known, again.unchanged) == (0, len(expected["run"]["discoveries"]), False)


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_each_releases_backup_and_run_file_still_open_and_its_findings_are_recognised(transactional_db, folder):
    open_fixture(folder)


def test_the_migrations_make_the_tables_that_the_models_describe(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_the_fixture_that_this_release_would_write_opens(transactional_db, desk, tmp_path):
    fixture.write(desk, tmp_path / "fixture")
    open_fixture(tmp_path / "fixture")
