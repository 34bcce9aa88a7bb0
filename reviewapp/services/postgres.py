"""A private PostgreSQL cluster in the data folder, on a unix socket alone, in a folder closed to other users."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from reviewapp.data_folder import DataFolder
from reviewapp.services.postgres_binaries import find_binaries
from reviewapp.services.postgres_user import PostgresUser
from verifier.errors import BadInput

USER = DATABASE = "proofdesk"
_TIMEOUT_SECONDS = 60  # Seconds; recovery after a crash can take several.
_SETTINGS = """\
listen_addresses = ''
unix_socket_directories = '"{socket}"'
shared_buffers = 256MB
work_mem = 16MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off
# A failed statement and its row can hold excerpts, which belong in no log.
log_min_error_statement = panic
log_error_verbosity = terse
"""


class PostgresCluster:
    def __init__(self, home: DataFolder) -> None:
        self.home = home
        self._pid_file = home.cluster / "postmaster.pid"

    def programs(self) -> Path:
        version = self.home.cluster / "PG_VERSION"
        return find_binaries(self.home, int(version.read_text()) if version.exists() else None)

    def pid(self) -> int | None:
        """The running postmaster's. Its file outlives a crash, and its number can go to another process."""
        try:
            pid = int(self._pid_file.read_text().partition("\n")[0])
            if pid <= 0:  # `initdb` and single-user mode write the number negated.
                return None
            os.kill(pid, 0)
        except (OSError, ValueError):
            return None
        return pid if self._is_postmaster(pid) else None

    def _is_postmaster(self, pid: int) -> bool:
        """Looks for the cluster's folder on the process's command line, which a zombie lacks."""
        if not Path("/proc/self").exists():
            shown = subprocess.run(["ps", "-ww", "-o", "command=", "-p", str(pid)], capture_output=True, check=False)
            return os.fsencode(self.home.cluster) in shown.stdout
        try:
            words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
            return os.path.samefile(words[words.index(b"-D") + 1], self.home.cluster)
        except (OSError, ValueError):
            return False

    def start(self) -> bool:
        """Whether this call started it. Returns once it takes connections."""
        with self.home.lock("postgres"):
            deadline = time.monotonic() + _TIMEOUT_SECONDS
            while self.pid() and time.monotonic() < deadline:
                if self._answers():
                    return False
                time.sleep(0.1)
            programs, account = self.programs(), PostgresUser.for_cluster(self.home)
            account.private_folder(self.home.socket_folder)
            if not (self.home.cluster / "PG_VERSION").exists():
                self._create(programs, account)
            self._launch(programs, account)
            self._create_database()
            return True

    def stop(self) -> bool:
        """Whether it was running."""
        if not self.home.cluster.exists():
            return False
        with self.home.lock("postgres"):
            if not (pid := self.pid()):
                return False
            os.kill(pid, signal.SIGINT)  # PostgreSQL's fast shutdown.
            deadline = time.monotonic() + _TIMEOUT_SECONDS
            while self.pid():
                if time.monotonic() > deadline:
                    raise BadInput(f"PostgreSQL (process {pid}) did not stop within {_TIMEOUT_SECONDS} seconds.")
                time.sleep(0.02)
            return True

    def _answers(self) -> bool:
        import psycopg

        try:
            self._create_database()
        except psycopg.OperationalError:
            return False
        return True

    def _create(self, programs: Path, account: PostgresUser) -> None:
        """Runs initdb in a temporary folder and renames it, so that no half-made cluster is left."""
        fresh = self.home.cluster.with_suffix(".new")
        for locale in ("C.UTF-8", "C"):
            shutil.rmtree(fresh, ignore_errors=True)
            account.private_folder(fresh)
            done = account.run(
                programs / "initdb", "-D", fresh, "-U", USER, "-A", "trust", "-EUTF8", "--locale", locale
            )
            if done.returncode == 0:
                with (fresh / "postgresql.conf").open("a") as file:
                    file.write("include 'proofdesk.conf'\n")
                fresh.rename(self.home.cluster)
                return
        raise BadInput(f"PostgreSQL could not be set up in {self.home.cluster}: {done.stderr.strip()}")

    def _launch(self, programs: Path, account: PostgresUser) -> None:
        settings, log = self.home.cluster / "proofdesk.conf", self.home.cluster / "server.log"
        settings.write_text(_SETTINGS.format(socket=self.home.socket_folder))
        os.chown(settings, account.uid, -1)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            if not self.pid():  # PostgreSQL takes a zombie's lock files for those of a live server.
                self._pid_file.unlink(missing_ok=True)
                (self.home.socket_folder / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
            done = account.run(programs / "pg_ctl", "start", "-w", "-t", "600", "-D", self.home.cluster, "-l", log)
            if done.returncode == 0:
                return
            last = " ".join(log.read_text(errors="replace").splitlines()[-3:]) if log.exists() else done.stderr
            if "still in use" not in last or time.monotonic() > deadline:  # An orphaned backend is still ending.
                raise BadInput(f"PostgreSQL did not start: {last}")
            time.sleep(0.5)

    def _create_database(self) -> None:
        import psycopg

        socket = str(self.home.socket_folder)
        with psycopg.connect(host=socket, port=5432, user=USER, dbname="postgres", autocommit=True) as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE]).fetchone():
                connection.execute(f"CREATE DATABASE {DATABASE}")
