import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile

from reviewapp.data_folder import DataFolder, is_root
from reviewapp.services import postgres_binaries
from reviewapp.services.storage import FolderStorage
from tests.support.installation import Installation
from verifier.errors import BadInput


@pytest.mark.usefixtures("django_db_modify_db_settings")
def test_a_cluster_in_a_closed_home_starts_once_and_takes_no_other_process_for_its_own():
    with Installation() as installation:
        installation.folder.chmod(0o700)
        cluster = installation.cluster
        try:
            with ThreadPoolExecutor() as pool:
                assert sorted(pool.map(lambda _: cluster.start(), range(2))) == [False, True]
        except BadInput as refusal:  # Root, where user namespaces are not allowed.
            assert is_root()
            assert "Set PROOFDESK_HOME to a folder that others may pass through" in str(refusal)
            return
        assert stat.S_IMODE(installation.folder.stat().st_mode) == 0o700
        pid_file = installation.home.cluster / "postmaster.pid"
        rest = pid_file.read_text().partition("\n")[2]
        assert [cluster.stop(), cluster.stop()] == [True, False]

        # After a reboot the number can be that of any process, even of another cluster's server.
        (installation.folder / "postgres").symlink_to(sys.executable)
        other = installation.spawn([installation.folder / "postgres", "-c", "import time; time.sleep(600)"])
        for stale in ("", f"{other.pid}\n{rest}"):
            pid_file.write_text(stale)
            assert cluster.stop() is False
        assert (cluster.start(), other.poll()) == (True, None)


def test_a_stated_folder_without_the_programs_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFDESK_POSTGRES_BIN", str(tmp_path))
    with pytest.raises(BadInput, match="does not hold the programs of PostgreSQL 16, which this data folder needs"):
        postgres_binaries.find_binaries(DataFolder(tmp_path), 16)


def test_a_failed_fetch_names_the_cause_and_the_ways_out(tmp_path, monkeypatch):
    monkeypatch.delenv("PROOFDESK_POSTGRES_BIN", raising=False)
    monkeypatch.setattr(postgres_binaries, "_candidates", lambda home: [])
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 1, "", "…\nno network"))
    with pytest.raises(BadInput, match=r"could not be fetched \(no network\). Install it, or set"):
        postgres_binaries.find_binaries(DataFolder(tmp_path), None)


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(BadInput, match="cannot be used: It is not a folder"):
        DataFolder(tmp_path / "home").make()


def test_another_users_home_is_refused(tmp_path, monkeypatch):
    with DataFolder(tmp_path).lock("up"):
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(BadInput, match="Run Proofdesk as that user"):
        DataFolder(tmp_path).make()


def test_machines_that_share_file_storage_make_one_secret_key(tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFDESK_FILES", str(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(lambda number: DataFolder(tmp_path / str(number)).secret_key(), range(8)))
    assert len(key) >= 50
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in tmp_path.iterdir()] == [("secret-key", 0o600)]


def test_a_stored_file_is_absent_until_it_is_whole(tmp_path):
    storage = FolderStorage(tmp_path)

    class CutOff(ContentFile):
        def chunks(self, chunk_size=None):
            yield b"half"
            assert not storage.exists("a/source")
            raise OSError

    with pytest.raises(OSError):
        storage.save("a/source", CutOff(b""))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    assert storage.save("a/source", ContentFile(b"whole")) == "a/source"
    assert (tmp_path / "a/source").read_bytes() == b"whole"
