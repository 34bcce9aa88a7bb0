"""Sends one probe to the target.

It uses httpx's transport without its client, so there is no proxy from the environment, no .netrc, no cookie jar that
would carry one probe's session into the next, and no redirect but those followed here.
"""

import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Literal, Protocol

import httpx

from verifier.errors import BadInput
from verifier.probes.cookies import ProbeCookies
from verifier.probes.probe import Probe
from verifier.probes.reply import REPLY_BYTES, ProbeReply, UnreadableReply, decompress, text_of
from verifier.probes.target import ProbeTarget

MAX_REDIRECTS = 5

_RESERVED_HEADERS = ("content-length", "transfer-encoding", "accept-encoding", "connection")


def headers_for(probe: Probe, target: ProbeTarget) -> dict[str, str]:
    headers = {"User-Agent": "proofdesk-probe", "Accept": "*/*"}
    if target.authorization:
        headers["Authorization"] = target.authorization
    if probe.body:
        is_json = probe.body.lstrip().startswith(("{", "["))
        headers["Content-Type"] = "application/json" if is_json else "application/x-www-form-urlencoded"
    from_probe = {name: value.strip() for name, value in probe.headers.items() if name.lower() not in _RESERVED_HEADERS}
    defaults = {name: value for name, value in headers.items() if name.lower() not in map(str.lower, from_probe)}
    return {**defaults, **from_probe, "Accept-Encoding": "identity", "Connection": "close"}


def send(probe: Probe, target: ProbeTarget, seconds: float) -> ProbeReply:
    """`seconds` covers the whole exchange, redirects included."""
    try:
        transport = httpx.HTTPTransport(verify=target.origin.startswith("https:"))  # Loading certificates is slow.
    except OSError as error:
        raise BadInput("The certificates that SSL_CERT_FILE or SSL_CERT_DIR names cannot be read.") from error
    with transport, closing(_Deadline(seconds)) as deadline:
        exchange = _Exchange(transport, target, deadline)
        failure = ""
        try:
            exchange.follow(probe)
        except UnreadableReply as error:
            failure = str(error)
        except httpx.HTTPError as error:
            failure = _safe_error_message(error)
        if deadline.passed:
            failure = "The request timed out"
    return ProbeReply(
        status=exchange.status,
        body=exchange.body,
        rest="\n".join(exchange.rest),
        failure=failure,
        redirected_away=exchange.redirected_away,
        content_type=exchange.headers.get("content-type", "").partition(";")[0].strip().lower(),
        throttled="retry-after" in exchange.headers,
    )


class _Stream(Protocol):
    """What httpcore's trace hands over when a connection opens."""

    def get_extra_info(self, info: Literal["socket"]) -> socket.socket: ...


class _Deadline:
    """Cuts the connection when time is up. httpx only times each read, so a slow drip would never end."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.passed = False
        self._sockets: list[socket.socket] = []
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.start()

    def trace(self, event: str, info: Mapping[str, _Stream]) -> None:
        if event == "connection.connect_tcp.complete":
            self._sockets.append(info["return_value"].get_extra_info("socket").dup())  # TLS takes over the original.
            if self.passed:
                self._cut()

    def _cut(self) -> None:
        self.passed = True
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()
        for each in self._sockets:
            each.close()


class _Exchange:
    """Keeps what has arrived so far, since a marker counts even if the connection then breaks."""

    def __init__(self, transport: httpx.HTTPTransport, target: ProbeTarget, deadline: _Deadline) -> None:
        self._transport, self._target, self._deadline = transport, target, deadline
        self._bytes_left = REPLY_BYTES
        self.status: int | None = None
        self.headers = httpx.Headers()
        self.body = ""
        self.rest: list[str] = []
        self.redirected_away = False

    def follow(self, probe: Probe) -> None:
        method, path, body = probe.method.upper(), self._target.path_to(probe.path), probe.body
        headers, cookies = headers_for(probe, self._target), ProbeCookies()
        for _ in range(MAX_REDIRECTS + 1):
            url = self._target.origin + path
            response = self._ask(method, path, cookies.added_to(headers, url), body)
            if not response.has_redirect_location:
                return
            following = self._target.redirected(path, response.headers["location"])
            if following is None:
                self.redirected_away = True
                return
            path = following
            cookies.keep(url, [value for name, value in _raw_headers(response) if name.lower() == "set-cookie"])
            if (self.status == 303 and method != "HEAD") or (self.status in (301, 302) and method == "POST"):
                method, body = "GET", None
                headers = {name: value for name, value in headers.items() if name.lower() != "content-type"}
        raise UnreadableReply(f"The target redirected more than {MAX_REDIRECTS} times")

    def _ask(self, method: str, path: str, headers: dict[str, str], body: str | None) -> httpx.Response:
        timeout = httpx.Timeout(self._deadline.seconds).as_dict()
        request = httpx.Request(
            method,
            self._target.origin,
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            content=body,
            extensions={"target": path.encode(), "timeout": timeout, "trace": self._deadline.trace},
        )
        with closing(self._transport.handle_request(request)) as response:
            self.status, self.headers = response.status_code, response.headers
            self.rest += [self.body, *(f"{name}: {value}" for name, value in _raw_headers(response))]
            data = bytearray()
            try:
                for chunk in decompress(
                    response.iter_raw(), response.headers.get("content-encoding", ""), self._bytes_left
                ):
                    data += chunk
            finally:
                self._bytes_left -= len(data)
                self.body = text_of(bytes(data), response.charset_encoding)
        return response


def _raw_headers(response: httpx.Response) -> list[tuple[str, str]]:
    """With names in the letter case that the target sent."""
    return [(text_of(name, None), text_of(value, None)) for name, value in response.headers.raw]


def _safe_error_message(error: httpx.HTTPError) -> str:
    """httpx's own messages can quote a header, and so a cookie."""
    if isinstance(error, httpx.TimeoutException):
        return "The request timed out"
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "No connection: the target's certificate is not trusted (SSL_CERT_FILE can name its authority)"
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError):
        return "No connection to the target"
    return "The connection broke, or the reply was not HTTP"
