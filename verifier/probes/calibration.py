"""Tries each probe on three loopback targets whose answers are known. A probe that cannot fail proves nothing."""

import html
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from msgspec import Struct

from verifier.probes.probe import Probe
from verifier.probes.runner import TIMEOUT_SECONDS, prepare_probes, run_one
from verifier.probes.target import ProbeTarget
from verifier.probes.variables import variable_names
from verifier.probes.vocabulary import ProbeVerdict

_LOOPBACK = "127.0.0.1"
# Both targets answer in the same page, so a marker that any page would hold shows up in the refusal too.
_PAGE = '<!DOCTYPE html>\n<html lang="en"><head><title>{0}</title></head><body><h1>{0}</h1><p>{1}</p></body></html>\n'
_REFUSAL = "Error: access denied. Sorry, you are not allowed to do that."


class ProbeCalibration(Struct, frozen=True, kw_only=True):
    probe: int
    passed: bool
    why: str
    closed: ProbeVerdict
    grants: ProbeVerdict
    refuses: ProbeVerdict


def calibrate(probes: Sequence[Probe]) -> list[ProbeCalibration]:
    """Variables get placeholder values, so no credential is needed or sent."""
    placeholders = {name: f"stand-in-{number}-value" for number, name in enumerate(variable_names(probes))}
    return [_calibrate_probe(probe) for probe in prepare_probes(probes, placeholders)]


def _calibrate_probe(probe: Probe) -> ProbeCalibration:
    granted = _PAGE.format("OK", html.escape(probe.reproduced_if))
    refused = _PAGE.format("403 Forbidden", html.escape(" ".join([_REFUSAL, *probe.held_if])))
    with (
        _closed_port() as closed_port,
        _fixed_reply_server(200, granted) as granting,
        _fixed_reply_server(403, refused) as refusing,
    ):
        closed, grants, refuses = (run_one(probe, each, TIMEOUT_SECONDS) for each in (closed_port, granting, refusing))
    faults = [
        f"Against a target that {does} it gives {got.outcome}, not {wanted}. {got.why}"
        for does, got, wanted in (
            ("is closed", closed, ProbeVerdict.INCONCLUSIVE),
            ("grants everything", grants, ProbeVerdict.REPRODUCED),
            ("refuses everything", refuses, ProbeVerdict.CONTROL_HELD),
        )
        if got.outcome is not wanted
    ]
    return ProbeCalibration(
        probe=probe.number,
        passed=not faults,
        why=" ".join(faults) or "It tells the three targets apart.",
        closed=closed.outcome,
        grants=grants.outcome,
        refuses=refuses.outcome,
    )


@contextmanager
def _closed_port() -> Iterator[ProbeTarget]:
    """The port stays bound, without listening, so that no other program can take it and receive the probe."""
    with socket.socket() as bound:
        bound.bind((_LOOPBACK, 0))
        yield ProbeTarget(f"http://{_LOOPBACK}:{bound.getsockname()[1]}")


@contextmanager
def _fixed_reply_server(status: int, page: str) -> Iterator[ProbeTarget]:
    class Handler(BaseHTTPRequestHandler):
        timeout = TIMEOUT_SECONDS

        def __getattr__(self, name: str) -> Callable[[], None]:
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

        def log_message(self, format: str, *args: object) -> None:
            """Logs nothing, so that no probe's request is printed."""

    with TCPServer((_LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield ProbeTarget(f"http://{_LOOPBACK}:{server.server_address[1]}")
        finally:
            server.shutdown()
