"""A probe to start from, made of the request that a site's scanner recorded."""

import re

from verifier.masking.redaction import MASK
from verifier.probes.marker_encodings import contains_marker
from verifier.probes.probe import PHRASE_CHARACTERS, VARIABLE, Probe
from verifier.report import Endpoint

# The target names the host, and the sender works out the others.
_NOT_SENT = ("host", "content-length", "connection", "proxy-connection", "accept-encoding", "transfer-encoding")
_REQUEST_LINE = re.compile(r"(?P<method>[A-Z]+) (?P<target>.+) HTTP/[\d.]+")
_MASKED_VALUE = re.compile(rf"(?:(?P<name>\w+)(?P<sign>\"?[=:] ?\"?))?{re.escape(MASK)}")


def draft_probe(endpoint: Endpoint, observable: str) -> Probe | None:
    """None unless it is about a web address. Each masked value becomes a variable for the tester to supply."""
    head, _, body = endpoint.request.partition("\n\n")
    first, *lines = head.split("\n")
    sent = _REQUEST_LINE.fullmatch(first)
    if not sent and not endpoint.address.startswith(("http://", "https://")):
        return None
    path = re.sub(r"^https?://[^/?]*", "", sent["target"] if sent else endpoint.address) or "/"
    pairs = (line.partition(":") for line in lines if sent and ":" in line[1:])
    headers = {name: _with_variables(value.strip(), name) for name, _, value in pairs if name.lower() not in _NOT_SENT}
    # What the request itself holds could come back as a mere echo.
    marker = endpoint.observed if len(endpoint.observed) <= PHRASE_CHARACTERS and MASK not in endpoint.observed else ""
    is_echo = "\n" in marker or contains_marker(marker, f"{endpoint.request}\n{endpoint.address}\n{endpoint.attack}")
    return Probe(
        number=1,
        observable=observable,
        artifact="The request and its reply.",
        method=sent["method"] if sent else endpoint.method or "GET",
        path=_with_variables(path),
        headers=headers,
        body=_with_variables(body) if sent and body else None,
        reproduced_if="" if is_echo else marker,
    )


def _with_variables(text: str, default: str = "secret") -> str:
    def variable(masked: re.Match[str]) -> str:
        name = re.sub(r"\W|^(?=\d)", "_", masked["name"] or default, flags=re.ASCII).upper()
        return f"{masked['name'] or ''}{masked['sign'] or ''}${{{name}}}"

    return _MASKED_VALUE.sub(variable, VARIABLE.sub(r"$\g<0>", text))
