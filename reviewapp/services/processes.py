"""The web server and the workers as children of `proofdesk up`."""

import ctypes
import errno
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

from findings.jobs.queues import JobQueue
from reviewapp.services import process_types
from verifier.errors import BadInput

HOST = "127.0.0.1"
_GRACE_SECONDS = 8  # Seconds. A job that is cut short is sent again by the sweep.
_PR_SET_PDEATHSIG = 1


def listen(port: int, host: str = HOST) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
        raise BadInput(f"Port {port} {cause}. Choose another with --port N, or make run PORT=N.") from error


class ChildProcesses:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        self._spawn("web server", process_types.web(f"fd://{self._listener.fileno()}"), self._listener.fileno())
        self._spawn("worker", [*process_types.worker([JobQueue.IMPORTS, JobQueue.UPKEEP], 3), "--beat"])
        self._spawn("worker for model calls", process_types.worker([JobQueue.MODELS], 2))

    def _spawn(self, name: str, command: list[str], *descriptors: int) -> None:
        self._running[name] = subprocess.Popen(
            command,
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            start_new_session=True,
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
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
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _end_with_parent() -> None:
    """Without this, the web server would keep the port after `up` gets SIGKILL."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
