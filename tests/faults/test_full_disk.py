"""On small file systems of the test's own, which only root can mount."""

import os
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import psycopg
import pytest

from tests.faults import scenarios
from tests.faults.site import Site
from tests.support.installation import eventually

pytestmark = pytest.mark.faults


@contextmanager
def small_disk(folder, size):
    folder.mkdir()
    mounting = subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size},mode=711", "tmpfs", folder], check=False)
    if mounting.returncode:
        pytest.skip("no tmpfs can be mounted")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder, but=0):
    assert os.path.ismount(folder)
    facts = os.statvfs(folder)
    with (folder / "ballast").open("wb") as ballast, suppress(OSError):
        os.posix_fallocate(ballast.fileno(), 0, facts.f_bavail * facts.f_frsize - but)
    yield
    (folder / "ballast").unlink()


@pytest.fixture(scope="module")
def site():
    with Site() as site, ExitStack() as disks:
        disks.enter_context(small_disk(site.home.path, "256m"))
        disks.enter_context(small_disk(site.home.path / "files", "8m"))
        disks.callback(site.cluster.stop)
        yield site.open(redis=None, webs=1, workers=[[]])


def test_an_upload_to_full_file_storage_is_refused_clearly_and_leaves_nothing(site):
    scenarios.imported(site)
    kept = {path for path in site.home.files().rglob("*") if path.is_file()}
    with filled(site.home.files(), but=20_000):
        answer, _ = site.post_upload(padding=bytes(100_000))
    assert (answer.status_code, "The disk is full" in answer.text) == (503, True)
    assert {path for path in site.home.files().rglob("*") if path.is_file()} == kept
    scenarios.imported(site)


def test_an_import_into_a_full_database_says_so_stores_nothing_and_works_once_there_is_room(site):
    with psycopg.connect(site.database, user="proofdesk", autocommit=True) as admin:
        for _ in range(3):  # Leaves spare segments, so that a table runs out of room before the log does.
            admin.execute("SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()")
        admin.execute("CHECKPOINT")
    with filled(site.home.path, but=400_000):
        job, scope = site.upload(2000)
        eventually(lambda: site.job(job)[2], "the job fails")
        assert site.findings(scope) == []
        assert "disk is full" in site.request("GET", f"/p/shop/jobs/{job}/").text
        (report,) = site.home.files().glob("projects/*/reports/*")
        assert site.run("import", report, "--project=shop", status=2).splitlines() == [
            "error: The database's disk is full. Free some space, then try again."
        ]
    if site.job(job)[0] == "parked":
        site.request("POST", f"/p/shop/jobs/{job}/retry/")
    scenarios.is_whole_and_once(site, job, scope, 2000)
    scenarios.nothing_is_left_over(site)
