"""Which of the secrets that claims give away are masked throughout a project."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from verifier.masking.redaction import MASK, is_code
from verifier.source_text import SourceText

_SHORTEST = 6
# Code is full of these, alone and joined, as in `new_password`, `X-Api-Key` and `not in`.
_COMMON_WORDS = frozenset(
    word
    for listed in (
        "pass passwd password passwords pwd passphrase secret secrets token tokens key keys credential credentials",
        "salt hash api app access auth authorization bearer basic csrf xsrf jwt oauth refresh session cookie client",
        "private public id admin administrator root user username email login logout guest db database localhost",
        "new old current confirm confirmation reset change set get x field name type value string text hidden",
        "none null nil true false undefined unknown empty default required optional enabled disabled is not in",
        "test testing example dummy sample placeholder redacted development production postgres mysql redis",
        "sha md aes hs rs es utf latin base argon pbkdf bcrypt scrypt hmac",
    )
    for word in listed.split()
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_STANDARD_NUMBERS = re.compile(
    r"(?i)(?:(?<=sha)|(?<=aes)|(?<=\b[ehr]s)|(?<=\bbase)|(?<=utf-)|(?<=argon)|(?<=pbkdf)|(?<=oauth))\d+"
    r"|(?-i:(?<=password))[12]\Z"  # The two fields of a form.
)
_NO_SECRET = re.compile(
    r"[A-Z]{1,15}|[A-Z]+(?:_[A-Z]+)+"  # A constant, or a variable of the environment.
    r"|[.~]{0,2}(?:/[a-z_.-]+\d?)+/?|[a-z+]+://[^@?]*"  # A path or an address.
    r"|[a-z_]+(?:\.[A-Za-z_]+){1,2}"  # A dotted name, such as `request.args`.
    r"|(?:application|audio|font|image|multipart|text|video)/[a-z\d.+-]+"  # A media type.
    r"|\d{1,7}|\d+(?:\.\d+)+(?::\d+)?|(.)\1*"
)


@dataclass
class ProjectSecrets:
    """What a check and a project tell each other. It is kept apart from the checked run, which holds no secret."""

    known_in: Callable[[SourceText], set[str]] = lambda text: set()
    given_away: set[str] = field(default_factory=set)


def is_harmless(value: str) -> bool:
    """A scanner may call it a password, but masking it everywhere would hide code and protect nothing."""
    if len(value) < _SHORTEST or MASK in value or value != value.strip() or _NO_SECRET.fullmatch(value):
        return True
    plain = _STANDARD_NUMBERS.sub("", value)
    words = [word.lower() for word in _WORD.findall(plain)]
    common = re.fullmatch(r"[A-Za-z_. -]+", plain) and len(words) <= 3 and _COMMON_WORDS.issuperset(words)
    return bool(common) or is_code(value, quoted=True)
