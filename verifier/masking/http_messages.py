"""Masks a recorded HTTP request or reply. Every cookie and authorisation is a secret, whatever it looks like."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from verifier.masking.redaction import MASK, SecretSpan, mask, merge_spans

_HEADER = re.compile(
    r"(?im)^[ \t]*+(?P<name>(?:set-)?cookie2?|[\w-]{0,40}?(?:authori[sz]ation|authentication|-auth|api-?key|token"
    r"|secret|session(?:-?id)?|password|signature|csrf|xsrf|nonce|subscription-key))"
    r":[ \t]*+(?P<value>.+(?:\n[ \t]+\S.*)*)"
)
_SCHEME = re.compile(r"(?i)(?:basic|bearer|digest|negotiate|ntlm|token|apikey|oauth|aws4-hmac-sha256) +(?=\S)")
_COOKIE = re.compile(r"(?:[^=;\n]*=)?[ \t]*(?P<value>[^;\n]*[^;\s])?")
_FIELD = r"[\w.\[\]-]{0,40}?(?:pass(?:word|wd)?|pwd|secret|token|api_?key|session_?(?:id)?)[\w\]]{0,20}"
_IN_A_BODY = (
    re.compile(rf'(?i)form-data; *name="?{_FIELD}"?\n(?:.+\n){{0,3}}\n(?P<value>.+)'),
    re.compile(rf'(?i)"{_FIELD}": ?"(?P<value>[^"\n]{{6,2000}})"'),
    re.compile(r"""(?i)<input(?=[^<>]{0,300}type=["']?password)[^<>]{0,300}?value=["'](?P<value>[^"'\n]{1,400})"""),
)


def _spans(message: str) -> Iterator[SecretSpan]:
    """A cookie's name and an authorisation's scheme stay, as they tell a tester what to send."""
    yield from (SecretSpan(*each.span("value")) for pattern in _IN_A_BODY for each in pattern.finditer(message))
    for header in _HEADER.finditer(message):
        (start, end), name = header.span("value"), header["name"].lower()
        if "cookie" not in name:
            scheme = _SCHEME.match(message, start, end)
            yield SecretSpan(scheme.end() if scheme else start, end)
            continue
        for cookie in _COOKIE.finditer(message, start, end):
            if cookie["value"]:
                yield SecretSpan(*cookie.span("value"))
            if name.startswith("set-"):  # What follows are its attributes.
                break


def credentials_in(message: str) -> list[str]:
    """Also decoded, as a reply may repeat them."""
    values = [value for start, end in _spans(message) if (value := message[start:end].strip('" ')) != MASK]
    for encoded in re.findall(r"(?i)authorization: *basic +([\w+/=]+)", message):
        with suppress(ValueError):
            values.append(b64decode(encoded).decode().partition(":")[2])
    return list(filter(None, dict.fromkeys([*values, *map(unquote, values)])))


def without_credentials(message: str) -> str:
    return mask(message, merge_spans(_spans(message)))
