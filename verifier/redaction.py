"""Masks secrets, and keeps every line where it was. Nothing here uses the network."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "[REDACTED]"

# A name counts only by its ending, so `password_field` and `token_url` are left alone.
_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])pass|pwd|secret|token|credentials?|salt"
    r"|(?:api|access|private|secret|auth|signing|encryption|license|nonce|logged_in|account)[_-]?key(?:_base)?)\d{0,2}"
)
_NAME_NEEDLES = ("pass", "pwd", "secret", "token", "credential", "salt", "key")
_QUOTED = r"""[bru@]?(?P<quote>"{3}|'{3}|["'`])(?P<secret>(?:\\.|(?!(?P=quote))[^\\\n]){1,4000})(?P=quote)"""


class _Pattern(NamedTuple):
    needles: tuple[str, ...]  # In lower case. A text that holds none of them is not searched.
    regex: str
    by_name: bool = False  # Found by the name beside it, so the value may be code or a placeholder.


_PATTERNS = (
    _Pattern(("akia", "asia"), r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    _Pattern(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "npm_", "hf_", "k_live_", "k_test_", "whsec_"),
        r"\b(?P<secret>(?:gh[pousr]|npm|hf|whsec)_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
        r"|[sr]k_(?:live|test)_[A-Za-z0-9]{10,})",
    ),
    _Pattern(
        ("glpat-", "xox", "sk-", "pypi-ag", "aiza"),
        r"(?<![\w-])(?P<secret>(?:glpat-|xox[abeprs]-|sk-|pypi-Ag|AIza)(?=[\w-]{0,80}[\dA-Z])[\w-]{20,})",
    ),
    _Pattern(("sg.",), r"\b(?P<secret>SG\.[\w-]{16,64}\.[\w-]{16,})"),
    _Pattern(("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)"),
    _Pattern(("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    _Pattern(("://",), r"://[^\s:/@'\"]{0,200}:(?P<secret>[^\s/'\"]{1,200})@", by_name=True),
    _Pattern(("bearer ", "basic "), r"\b(?:[Bb]earer|Basic) (?P<secret>(?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{12,})"),
    _Pattern(
        _NAME_NEEDLES,
        rf"""(?i){_NAME}["']?\]?(?:[ \t]{{0,40}}:[ \t]?(?:str|bytes|string))?[ \t]{{0,80}}"""
        rf"""(?:=>|:=|[=!]==?|[=:])[ \t]{{0,80}}(?:\(\s{{0,80}})?{_QUOTED}""",
        by_name=True,
    ),
    _Pattern(("define",), rf"""(?i)define\s?\(\s?["']\w{{0,80}}{_NAME}["']\s?,\s{{0,80}}{_QUOTED}""", by_name=True),
    _Pattern(  # .env, YAML and INI files, which need no quotes.
        _NAME_NEEDLES,
        rf"(?im){_NAME}[ \t]{{0,20}}[=:][ \t]{{0,20}}"
        r"(?P<secret>(?=\S{0,200}[\d!@#^])[^\s\"'`()\[\]{}<>,;$]{6,400})(?=\s|$|[;\"'])",
        by_name=True,
    ),
    _Pattern(  # The same, where a name in capitals shows that the value is no variable.
        _NAME_NEEDLES,
        r"(?m)^(?:export |ENV )?[A-Z0-9_]{0,80}(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY|SECRET_KEY)="
        r"(?P<secret>[^\s\"'`()\[\]{}<>,;$]{4,400})[ \t\r]*$",
    ),
    _Pattern(("</",), rf"(?i)<\w{{0,40}}{_NAME}>(?P<secret>[^<\n]{{1,400}})</", by_name=True),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<secret>(?:[\w\s+/=:,.\"'\\#*]|-(?!----)){20,20000}+)"
)
# A template, a variable, or the break in a concatenated string: masking these would hide the very flaw.
_CODE = (
    r"""["'].*|\$\{.*\}|\$[A-Za-z_]+(?:\[.*|->.*)?|\{.*\}|%(?:\(\w+\))?[sdr]|<.*>|\?|\*+|\s*|"""
    r"""\s*[.+,;)]\s.*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+"""
)
_ANY_NEEDLE = sorted({needle for pattern in _PATTERNS for needle in pattern.needles} - set(_NAME_NEEDLES))
_SHORTEST_REPEATED = 4

_compiled = cache(re.compile)


class Secret(NamedTuple):
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Where the secrets stand, in order and never overlapping or crossing a line's end."""
    lower = text.lower()
    if len(text) < 1000 and not _compiled(_needles()).search(lower):
        return []
    found = list(_private_keys(text)) if "private key" in lower else []
    for pattern in _PATTERNS:
        if any(needle in lower for needle in pattern.needles):
            for match in _compiled(pattern.regex).finditer(text):
                secret = match["secret"]
                if secret != MASK and not (pattern.by_name and _is_code(secret, match)):
                    found.append(Secret(*match.span("secret")))
    merged: list[Secret] = []
    for span in sorted(found):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Secret(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def mask(text: str, secrets: list[Secret]) -> str:
    pieces, position = [], 0
    for start, end in secrets:
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


def redact(text: str, known: Iterable[str] = ()) -> str:
    """`known` holds secrets found elsewhere: a scanner's message repeats the password without its name."""
    if not text:
        return text
    if secrets := find_secrets(text):
        text = mask(text, secrets)
    for secret in sorted(known, key=len, reverse=True):
        if secret in text and secret not in MASK:
            text = re.sub(_repeated(secret), MASK, text)
    return text


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in find_secrets(text)]


def _repeated(secret: str) -> str:
    """A secret that could be an ordinary word is masked only between quotes."""
    if len(secret) < _SHORTEST_REPEATED or re.fullmatch(r"[A-Za-z_ ]{1,15}", secret):
        return rf"(?<=[\"'`]){re.escape(secret)}(?=[\"'`])"
    return rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])"


def _is_code(value: str, match: re.Match[str]) -> bool:
    dotted_in_quotes = "quote" in match.re.groupindex and _compiled(r"\w[\w.]*").fullmatch(value)
    return not dotted_in_quotes and _compiled(_CODE).fullmatch(value) is not None


def _private_keys(text: str) -> Iterator[Secret]:
    for key in _compiled(_PRIVATE_KEY).finditer(text):
        closed = text.startswith("-----END", key.end())
        body = r"[^\s\"'][^\r\n]*[^\s\"']|[^\s\"']" if closed else r"[A-Za-z0-9+/=]{20,}"
        for line in _compiled(body).finditer(text, *key.span("secret")):
            yield Secret(*line.span())


@cache
def _needles() -> str:
    return "|".join(map(re.escape, [*_NAME_NEEDLES, *_ANY_NEEDLE]))
