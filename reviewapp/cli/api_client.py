"""Talks to a Proofdesk server's API. It loads no Django."""

import os
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import httpx

from reviewapp.cli.terminal import ExitStatus, fail, note, warn
from verifier.errors import BadInput

TOKEN_VARIABLE = "PROOFDESK_TOKEN"

_RETRY_STATUSES = (429, 502, 503, 504)
_RECONNECTS = 3
_LONGEST_PAUSE = 60


class ApiClient:
    def __init__(self, url: str, slug: str, seconds: float) -> None:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not token or not (token.isascii() and token.isprintable()):
            raise BadInput(f"--server needs a token in {TOKEN_VARIABLE}. An owner makes one in the project's settings.")
        base = _parse_server_url(url)
        self._url = str(base).rstrip("/")
        self._deadline = time.monotonic() + seconds
        self._http = httpx.Client(
            base_url=f"{self._url}/api/v1/projects/{quote(slug, safe='')}/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(seconds, connect=min(seconds, 20)),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, route: str, **request: Any) -> dict[str, Any]:
        """Waits while the server is busy. An upload that arrives twice files nothing twice."""
        failures = 0
        while True:
            try:
                response = self._http.request(method, route, **request)
            except httpx.TransportError as error:
                failures += 1
                if failures > _RECONNECTS or not self._pause(failures):
                    raise BadInput(f"{self._url} cannot be reached: {error or type(error).__name__}.") from error
                continue
            if response.status_code in _RETRY_STATUSES:
                asked = response.headers.get("Retry-After", "")
                note(f"The server is busy ({response.status_code}).")
                if self._pause(min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 5):
                    continue
            return self._answer(response)

    def follow(self, job: dict[str, Any], progress: Callable[[str, int, int], None]) -> dict[str, Any]:
        """Returns the job once it is done."""
        pause = 0.1
        while not job["finished"]:
            if not self._pause(pause):
                fail(
                    f"Job {job['id']} is still {job['state']} after --timeout. Is a worker running?",
                    ExitStatus.NOT_CLEAN,
                )
            try:
                job, pause = self.call("GET", f"jobs/{job['id']}"), min(2, pause * 1.3)
            except BadInput as error:
                fail(
                    f"The upload arrived as job {job['id']}, but its result is not known. {error}", ExitStatus.NOT_CLEAN
                )
            progress(job["step"] or "Waiting for a worker", job["done"], job["total"])
        if job["state"] == "refused":
            raise BadInput(job["error"])
        if job["state"] != "done":
            fail(f"Job {job['id']} is {job['state']}. {job['error'] or ''}".strip(), ExitStatus.NOT_CLEAN)
        return job

    def _pause(self, seconds: float) -> bool:
        if in_time := time.monotonic() + seconds < self._deadline:
            time.sleep(seconds)
        return in_time

    def _answer(self, response: httpx.Response) -> dict[str, Any]:
        if response.is_redirect:  # Never followed: it would take the source elsewhere.
            raise BadInput(
                f"{self._url} redirects to {response.headers.get('Location')}. Give the server's own address."
            )
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or not answer.keys() & {"detail", "paths", "finished"}:
            cause = "a proxy limits the size of uploads" if response.status_code == 413 else "it may be no Proofdesk"
            raise BadInput(f"{self._url} answered {response.status_code} {response.reason_phrase}: {cause}.")
        if not response.is_success:
            raise BadInput(f"The server refused ({response.status_code}): {answer.get('detail')}")
        return answer


def _parse_server_url(url: str) -> httpx.URL:
    try:
        base = httpx.URL(url.strip())
    except httpx.InvalidURL as error:
        raise BadInput(f"--server is not an address: {error}.") from error
    if base.scheme not in ("http", "https") or not base.host or base.userinfo or base.query or base.fragment:
        raise BadInput("--server takes the server's plain address, such as https://proofdesk.example.com.")
    if base.scheme == "http" and base.host not in ("127.0.0.1", "localhost", "::1"):
        warn("without https, the token and the source travel unencrypted")
    return base
