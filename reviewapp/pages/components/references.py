"""`#12` and `base.py:462`, in what people write on a finding, as links."""

import re
from html import escape

from django.urls import reverse
from django.utils.http import urlencode

_REFERENCE = re.compile(
    r"(?<![\w&/#])#(?P<finding>[1-9][0-9]{0,16})(?!\w)"
    r"|(?<![\w./:@-])(?P<path>[\w./-]{1,300}\.(?P<kind>[A-Za-z][A-Za-z0-9]{0,9})):(?P<line>[1-9][0-9]{0,8})(?:-[0-9]{1,9})?(?!\w)"
)
_HOST_ENDINGS = {"com", "org", "net", "io", "dev", "local", "internal", "test", "example"}  # Then it is a port.


def with_references(words: str, finding_id: int | None) -> str:
    """As HTML. A line is looked up in the source of that finding, on the click."""
    parts, end = [], 0
    for found in _REFERENCE.finditer(words):
        if address := _address(found, finding_id):
            parts += [escape(words[end : found.start()]), f'<a href="{escape(address)}">{escape(found[0])}</a>']
            end = found.end()
    return "".join([*parts, escape(words[end:])])


def _address(found: re.Match[str], finding_id: int | None) -> str:
    if found["finding"]:
        return reverse("finding", args=[found["finding"]])
    if not finding_id or found["kind"].lower() in _HOST_ENDINGS:
        return ""
    query = urlencode({"path": found["path"], "line": found["line"]})
    return f"{reverse('named-line', args=[finding_id])}?{query}"
