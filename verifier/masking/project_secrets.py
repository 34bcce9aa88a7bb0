"""Which of the secrets that claims give away are masked throughout a project."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from verifier.masking.common_words import is_common
from verifier.masking.redaction import MASK, is_code
from verifier.source_text import SourceText

_SHORTEST = 6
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
    return is_common(value) or is_code(value, quoted=True)
