"""The web server and the worker as children of `proofdesk up`."""

import errno
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

from findings.jobs.queues import Queue
from reviewapp.home import Home
from verifier.errors import BadInput

HOST = "127.0.0.1"
_GRACE = 8  # Seconds. A job that is cut short is sent again by the sweep.


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port), backlog=512)
    except OSError as error:
        cause = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
        raise BadInput(f"Port {port} {cause}. Choose another: proofdesk up --port N, or make run PORT=N.") from error


class Children:
    def __init__(self, home: Home, listener: socket.socket) -> None:
        self._home = home
        self._listener = listener
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        web = f"gunicorn reviewapp.wsgi --bind fd://{self._listener.fileno()} --workers 2 --threads 8 --preload"
        self._spawn("web server", *web.split(), "--log-level=warning", "--graceful-timeout=3", "--no-control-socket")
        worker = f"celery --quiet --app reviewapp.celery worker --queues {','.join(Queue)} --concurrency 3 --beat"
        schedule = self._home.folder("broker") / "schedule"
        schedule.unlink(missing_ok=True)  # It holds nothing that matters, and a crash can corrupt it.
        alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
        self._spawn("worker", *worker.split(), f"--schedule={schedule}", *alone)

    def _spawn(self, name: str, *module: str) -> None:
        self._running[name] = subprocess.Popen(
            [sys.executable, "-P", "-m", *module],
            pass_fds=[self._listener.fileno()] if name == "web server" else [],
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            start_new_session=True,
        )

    def check(self) -> None:
        for name, process in self._running.items():
            if process.poll() is not None:
                raise BadInput(f"The {name} stopped with status {process.returncode}; its messages are above.")

    def wait_until_serving(self) -> None:
        while True:
            self.check()
            connection = HTTPConnection(HOST, self._listener.getsockname()[1], timeout=1)
            try:
                connection.request("GET", "/healthz")
                connection.getresponse()
                return
            except OSError:
                time.sleep(0.1)
            finally:
                connection.close()

    def stop(self) -> None:
        for process in self._running.values():
            process.terminate()
        deadline = time.monotonic() + _GRACE
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
