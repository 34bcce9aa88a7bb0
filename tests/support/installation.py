"""Runs the real commands as processes, in a folder of their own. It only ever signals what it started."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from reviewapp.data_folder import DataFolder
from reviewapp.services.postgres import PostgresCluster

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 180  # Seconds. Only a failure waits this long.


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def kill(process):
    """Signal 9 to a process that `Installation.spawn` started, and to its children."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Installation:
    def __init__(self, home="home", **variables):
        self.folder = Path(tempfile.mkdtemp(prefix="proofdesk-test-", dir="/tmp"))
        self.folder.chmod(0o711)
        self.home = DataFolder(self.folder / home)
        self.cluster = PostgresCluster(self.home)
        self.variables = {"PROOFDESK_HOME": str(self.home.path), "PYTHONPATH": str(CHECKOUT)} | variables
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            if "up" in process.args:  # Its children are in sessions of their own.
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(PATIENCE)
            kill(process)
        for cluster in self.folder.rglob("postmaster.pid"):
            PostgresCluster(DataFolder(cluster.parents[1])).stop()
        if not self.home.socket_folder.is_relative_to(self.folder):
            shutil.rmtree(self.home.socket_folder, ignore_errors=True)
        shutil.rmtree(self.folder)

    def run(self, *arguments, status=0, **variables):
        """Returns all that the command printed."""
        process = self.start(*arguments, **variables)
        assert process.wait(PATIENCE) == status, process.log.read_text()
        return process.log.read_text()

    def start(self, *arguments, **variables):
        return self.spawn([sys.executable, "-m", "reviewapp", *arguments], **variables)

    def spawn(self, command, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
        log = self.folder / f"{len(self._started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)),
                env=inherited | self.variables | {name: str(value) for name, value in variables.items()},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self._started.append(process)
        return process

    def up(self, *arguments, **variables):
        """Returns once it serves."""
        process = self.start("up", "--port", "0", *arguments, **variables)
        eventually(lambda: "Ctrl-C" in process.log.read_text() or process.poll() is not None, "it serves")
        assert process.poll() is None, process.log.read_text()
        return process
