"""Files of credentials, and files that git ignores. Every secret here is made up."""

import shutil
import subprocess
import zipfile

import pytest

from findings.importing.files_to_upload import wanted_files
from findings.importing.import_report import import_report
from findings.models import Excerpt
from findings.reviews.redacted_source import RedactedSource
from tests.support.desk import claim, exhibit, php, run_file
from tests.verifier.readers.reading import read_saved
from verifier.review import Options
from verifier.review.inventory import SourceInventory
from verifier.sources import open_source
from verifier.sources.partial import write_partial

PRIVATE = {
    ".env": "MODE=swordfish\nDSN=swordfish\n",
    ".netrc": "machine shop login app password swordfish\n",
    ".pgpass": "db:5432:shop:app:swordfish\n",
    "config/master.key": "swordfish\n",
    "id_rsa": "swordfish\n",
    "dump.sql": "-- swordfish\nDROP TABLE t;\n",
    "vendor/dump.sql": "-- swordfish\n",
    "app/local.php": "<?php // swordfish\n",
    "cache/page.php": "<?php // swordfish\n",
}
VENDORED = exhibit("$step_3 = 3;", 3, path="vendor/lib/a.php")


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def working(desk):
    """A working folder. `kept.sql` is tracked, though a pattern matches it."""
    desk.write(PRIVATE | {".gitignore": "*.sql\n/vendor\ncache/\nlocal.php\n", "kept.sql": "SELECT 1;\n"})
    desk.write({"vendor/lib/a.php": php({}, 5), "vendor/lib/b.php": php({}, 6), "Dockerfile": "FROM x\nUSER root\n"})
    git(desk.folder, "init")
    git(desk.folder, "add", "-f", "kept.sql")
    return desk


def private(source):
    return {path for path in source.sizes if source.why_private(path)}


def test_they_are_neither_shown_nor_sent_to_a_model(working, signed_in):
    (working.folder / "notes").symlink_to(".env")
    finding, owner = working.finding(VENDORED), signed_in("owner")
    for path in (*PRIVATE, "notes"):
        page = owner.get(f"/findings/{finding.pk}/file/?path={path}").text
        assert ("never shown" in page, "swordfish" in page) == (True, False)
    assert "step_6" in owner.get(f"/findings/{finding.pk}/file/?path=vendor/lib/b.php").text
    selected, _ = SourceInventory(RedactedSource(working.project, open_source(working.folder)), Options()).selection
    assert selected == [
        *("Dockerfile", "app/other.php", "app/run.php", "index.php", "kept.sql", "vendor/lib/a.php", "vendor/lib/b.php")
    ]


@pytest.mark.parametrize("source", [True, False])
def test_a_finding_that_cites_one_gets_its_masked_lines(working, source):
    cited = [("DSN=swordfish", 2, ".env"), ("swordfish", 1, "config/master.key"), ("DROP TABLE t;", 2, "dump.sql")]
    working.scan(claim(*(exhibit(quote, line, path=path) for quote, line, path in cited)), source=source)
    assert set(Excerpt.objects.values_list("before", "text", "after")) == {
        ("", "DSN=[REDACTED]", ""),
        ("", "[REDACTED]", ""),
        ("", "DROP TABLE t;", ""),
    }


def upload(desk, target, *claims):
    """As `import --server` does, with a server that asks for every file."""
    with open_source(desk.folder) as source:
        sent = write_partial(source, source.sizes, target)
    with open_source(target) as partial:
        import_report(desk.project, read_saved("run.json", run_file(*claims)), partial)
    return sent


def test_they_are_not_uploaded_and_neither_seem_deleted_nor_keep_a_fixed_finding(working, tmp_path):
    root, dump = exhibit("USER root", 2, path="Dockerfile"), exhibit("DROP TABLE t;", 2, path="dump.sql")
    working.scan(claim(root), claim(dump, id="D2", rule="R2"))
    working.write({"Dockerfile": "FROM x\n", ".env": "A=1\n", "dump.sql": "-- Another.\n"})
    sent = upload(working, tmp_path / "up.zip")
    assert set(PRIVATE).isdisjoint({*sent, *zipfile.ZipFile(tmp_path / "up.zip").namelist()})
    assert dict(working.project.findings.values_list("path", "presence")) == {
        "Dockerfile": "gone",
        "dump.sql": "unreported",
    }


def test_the_server_asks_for_ignored_code_only_where_a_scan_read_some(working, tmp_path):
    working.finding(VENDORED)
    working.write({"vendor/lib/b.php": "<?php\n", "cache/page.php": "<?php\n", "app/local.php": "<?php\n"})
    write_partial(open_source(working.folder), (), tmp_path / "manifest.zip")
    with open_source(tmp_path / "manifest.zip") as tree:
        assert wanted_files(working.project, tree, [("tiny", "")]) == ["vendor/lib/b.php"]


def test_without_git_a_checkouts_ignore_files_are_read(working, monkeypatch):
    working.write({"app/.gitignore": "*.php\n!run.php\n"})
    monkeypatch.setenv("PATH", "")
    unscanned = {"vendor/lib/a.php", "vendor/lib/b.php"}
    assert private(open_source(working.folder)) == {*PRIVATE, *unscanned, "kept.sql", "app/other.php"}


def test_an_archive_hides_ignored_data_and_no_code(working, tmp_path):
    shutil.rmtree(working.folder / ".git")
    with open_source(tmp_path / shutil.make_archive(tmp_path / "all", "zip", working.folder)) as archive:
        assert private(archive) == {*PRIVATE, "kept.sql"} - {"app/local.php", "cache/page.php"}


def test_a_folder_that_is_itself_ignored_is_source_when_it_is_named(working):
    assert private(open_source(working.folder / "vendor/lib")) == set()


def test_a_file_that_no_finding_cites_takes_the_testers_role(desk, signed_in):
    finding, viewer = desk.finding(), signed_in("viewer")
    address = f"/findings/{finding.pk}/file/?path="
    assert viewer.get(address + "app/run.php").status_code == 200
    assert viewer.get(address + "app/other.php").status_code == 403
    assert "other.php" not in viewer.get(f"/findings/{finding.pk}/files/").text
    assert signed_in("tester").get(address + "app/other.php").status_code == 200
    desk.finding(exhibit("$step_2 = 2;", 2, "entrypoint", "app/other.php"), exhibit("$step_9 = 9;", 9), rule="R2")
    assert viewer.get(address + "app/other.php").status_code == 200
