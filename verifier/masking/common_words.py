"""Values that code is full of, alone and joined, as in `new_password`, `X-Api-Key` and `not in`."""

import re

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


def is_common(value: str) -> bool:
    plain = _STANDARD_NUMBERS.sub("", value)
    words = [word.lower() for word in _WORD.findall(plain)]
    return bool(re.fullmatch(r"[A-Za-z_. -]+", plain)) and len(words) <= 3 and _COMMON_WORDS.issuperset(words)
