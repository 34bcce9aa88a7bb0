"""The form of a CVE id: `cveId` in the CVE Record Format's JSON schema."""

import re

_CVE_ID = "CVE-[0-9]{4}-[0-9]{4,19}"
_IN_TEXT = re.compile(rf"(?i)\b{_CVE_ID}(?![0-9])")


def is_cve_id(text: str) -> bool:
    """Whether the whole text is one id, in upper case."""
    return re.fullmatch(_CVE_ID, text) is not None


def find_cve_id(text: str) -> str:
    """The first id in the text, in upper case. Empty if there is none."""
    found = _IN_TEXT.search(text)
    return found[0].upper() if found else ""


def find_cve_ids(text: str) -> list[str]:
    """Each id in the text once, in upper case."""
    return list(dict.fromkeys(map(str.upper, _IN_TEXT.findall(text))))
