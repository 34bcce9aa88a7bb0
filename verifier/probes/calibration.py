"""Tries each probe on three loopback targets whose answers are known. A probe that cannot fail proves nothing."""

import html
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any

from msgspec import Struct

from verifier.probes.probe import Probe
from verifier.probes.runner import TIMEOUT_SECONDS, prepared, run_one
from verifier.probes.target import Target
from verifier.probes.variables import variables
from verifier.probes.vocabulary import Result

_LOOPBACK = "127.0.0.1"
# Both targets answer in the same page, so a marker that any page would hold shows up in the refusal too.
_PAGE = '<!DOCTYPE html>\n<html lang="en"><head><title>{0}</title></head><body><h1>{0}</h1><p>{1}</p></body></html>\n'
_REFUSAL = "Error: access denied. Sorry, you are not allowed to do that."


class Calibration(Struct, frozen=True, kw_only=True):
    probe: int
    passed: bool
    why: str
    closed: Result
    grants: Result
    refuses: Result


def calibrate(probes: Sequence[Probe]) -> list[Calibration]:
    """Variables get stand-in values, so no credential is needed or sent."""
    stand_ins = {name: f"stand-in-{number}-value" for number, name in enumerate(variables(probes))}
    return [_calibrated(probe) for probe in prepared(probes, stand_ins)]


def _calibrated(probe: Probe) -> Calibration:
    granted = _PAGE.format("OK", html.escape(probe.reproduced_if))
    refused = _PAGE.format("403 Forbidden", html.escape(" ".join([_REFUSAL, *probe.held_if])))
    with _closed() as nothing, _answering(200, granted) as granting, _answering(403, refused) as refusing:
        closed, grants, refuses = (run_one(probe, each, TIMEOUT_SECONDS) for each in (nothing, granting, refusing))
    faults = [
        f"Against a target that {does} it gives {got.outcome}, not {wanted}. {got.why}"
        for does, got, wanted in (
            ("is closed", closed, Result.INCONCLUSIVE),
            ("grants everything", grants, Result.REPRODUCED),
            ("refuses everything", refuses, Result.CONTROL_HELD),
        )
        if got.outcome is not wanted
    ]
    return Calibration(
        probe=probe.number,
        passed=not faults,
        why=" ".join(faults) or "It tells the three targets apart.",
        closed=closed.outcome,
        grants=grants.outcome,
        refuses=refuses.outcome,
    )


@contextmanager
def _closed() -> Iterator[Target]:
    """The port stays bound, without listening, so that no other program can take it and receive the probe."""
    with socket.socket() as held:
        held.bind((_LOOPBACK, 0))
        yield Target(f"http://{_LOOPBACK}:{held.getsockname()[1]}")


@contextmanager
def _answering(status: int, page: str) -> Iterator[Target]:
    class Handler(BaseHTTPRequestHandler):
        timeout = TIMEOUT_SECONDS

        def __getattr__(self, name: str) -> Any:
            """http.server looks for do_GET, do_PROPFIND and so on."""
            if name.startswith("do_"):
                return self._answer
            raise AttributeError(name)

        def _answer(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response_only(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(page.encode())

        def log_message(self, format: str, *args: Any) -> None:
            """Silent: a request line is not ours to print."""

    with TCPServer((_LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Target(f"http://{_LOOPBACK}:{server.server_address[1]}")
        finally:
            server.shutdown()
