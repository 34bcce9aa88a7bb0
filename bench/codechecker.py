"""CodeChecker, the peer that Proofdesk is measured beside: its own environment, database and loopback port."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

VERSION, _API = "6.29.1", "6.74"
_ENVIRONMENT = Path(__file__).parent / f".codechecker-{VERSION}"


class CodeChecker:
    def __init__(self, port: int, environment: dict[str, str]) -> None:
        self._address, self._environment = f"http://127.0.0.1:{port}/Default", environment
        self._web = httpx.Client(trust_env=False, timeout=60)

    def store(self, reports: Path, name: str) -> None:
        """`reports` is a folder of SARIF files with absolute paths."""
        command = ["CodeChecker", "store", reports, "--name", name, "--url", self._address]
        subprocess.run(command, env=self._environment, check=True, capture_output=True)

    def count(self) -> int:
        return self._call("getRunResultCount", {"1": {"lst": ["i64", 1, 1]}, "2": {"rec": {}}})["i64"]

    def list_page(self, rows: int) -> None:
        arguments = {"1": {"lst": ["i64", 1, 1]}, "2": {"i64": rows}, "3": {"i64": 0}, "5": {"rec": {}}, "7": {"tf": 0}}
        assert self._call("getRunResults", arguments)["lst"][1] == rows

    def _call(self, method: str, arguments: dict) -> dict:
        """Thrift's JSON, written out, so that no client library's time is counted against the peer."""
        message = json.dumps([1, method, 1, 0, arguments], separators=(",", ":"))
        return self._web.post(f"{self._address}/v{_API}/CodeCheckerService", content=message).json()[4]["0"]


@contextmanager
def running(folder: Path) -> Iterator[CodeChecker]:
    """On SQLite, its default."""
    if not (_ENVIRONMENT / "bin/CodeChecker").exists():
        subprocess.run([sys.executable, "-m", "venv", _ENVIRONMENT], check=True)
        subprocess.run([_ENVIRONMENT / "bin/pip", "install", "-q", f"codechecker=={VERSION}"], check=True)
    folder.mkdir()
    environment = os.environ | {"PATH": f"{_ENVIRONMENT / 'bin'}:{os.environ['PATH']}", "HOME": str(folder)}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["CodeChecker", "server", "--workspace", folder, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            peer = CodeChecker(port, environment)
            _wait(peer.count)
            yield peer
        finally:
            server.terminate()


def _wait(ask: Callable[[], object]) -> None:
    for _ in range(120):
        with suppress(httpx.TransportError):
            ask()
            return
        time.sleep(1)
    raise TimeoutError("CodeChecker's server did not start.")
