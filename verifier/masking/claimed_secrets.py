"""Finds secrets that match no pattern, by using a claim that says its sink holds a secret."""

import re
from functools import lru_cache

from verifier.masking.redaction import MASK, is_code
from verifier.masking.secret_patterns import QUOTED
from verifier.report import Discovery
from verifier.text import split_lines

_SCANNERS = re.compile(r"(?i)leaks|trufflehog|detect.secrets|kingfisher|nosey.?parker|ggshield|secretlint")
_SECRET_CWES = frozenset({259, 321, 798})
_SECRET_WORDS = re.compile(
    r"(?i)hard.?coded\W(?:\w+\W)?(?:password|secret|credential|key|token)|detected.secret|secret.detect"
)
_LITERAL = re.compile(rf"(?:[=:>,]|\A)[ \t]{{0,80}}+{QUOTED}(?![ \t]?(?::|=>|\]))")
_ONLY_ARGUMENT = re.compile(rf"(?<!get)(?<!env)\([ \t]?{QUOTED}[ \t]?\)")
_UNQUOTED = re.compile(r"[=:] ?(?P<secret>(?=[A-Za-z_./+-]{0,200}+\d)[\w./+-]{8,400}+=?=?)[ \t]*+$")
_BARE = re.compile(r"(?![\w.]+ ?[=:][^=])[^\s\"'`(]{6,4000}")
_MIN_SECRET_LENGTH = 4


def claims_a_secret(tool: str, discovery: Discovery) -> bool:
    return (
        _names_secrets(tool, discovery.rule)
        or not _SECRET_CWES.isdisjoint(discovery.cwe)
        or ("oded" in discovery.title and _SECRET_WORDS.search(discovery.title) is not None)
    )


@lru_cache(maxsize=1024)
def _names_secrets(tool: str, rule: str) -> bool:
    return is_secret_scanner(tool) or _SECRET_WORDS.search(rule) is not None


def is_secret_scanner(tool: str) -> bool:
    return _SCANNERS.search(tool) is not None


def assigned_values_in(line: str) -> list[str]:
    """What a line assigns or passes."""
    literals = list(_LITERAL.finditer(line)) or _ONLY_ARGUMENT.finditer(line)
    quoted = [match["secret"] for match in literals if " " not in match["secret"]]
    values = [value for value in quoted if not is_code(value, quoted=True)]
    values += [match["secret"] for match in _UNQUOTED.finditer(line) if not is_code(match["secret"], quoted=False)]
    return [value for value in values if len(value) >= _MIN_SECRET_LENGTH and value != MASK]


def secrets_quoted(tool: str, quote: str) -> list[str]:
    """A secret scanner quotes the bare secret; other tools quote its line."""
    secrets = []
    for line in (line.strip() for line in split_lines(quote)):
        if not line.startswith("-----") and line not in MASK and MASK not in line:
            values = assigned_values_in(line)
            secrets += values or ([line] if _BARE.fullmatch(line) or is_secret_scanner(tool) else [])
    return secrets
