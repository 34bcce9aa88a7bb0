"""How a known secret is written when it comes again, and which of its occurrences are the secret."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from verifier.masking.common_words import is_common
from verifier.masking.ordinary_words import is_ordinary
from verifier.masking.secret_patterns import NAME

# A letter or digit that may stand directly before a secret: of an option such as `-p`, or of an escape.
AFTER_OPTION_OR_ESCAPE = r"(?:(?<=(?<![\w-])-[A-Za-z])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
WORD_START = rf"(?:(?<![A-Za-z0-9])|{AFTER_OPTION_OR_ESCAPE})"

_SHORTEST_UNQUOTED, _SHORTEST_UNQUOTED_WORD = 4, 6
_CONTEXT = 120  # Characters on each side, within the line.
_WORD_START, _WORD_END = re.compile(WORD_START), re.compile(r"(?![A-Za-z0-9])")
_WORD = re.compile(r"[A-Za-z_ ]{1,15}")
_RANDOM_LETTERS = re.compile(r"(?:[a-z]{1,2}[A-Z]{1,3}){3}")
_NAME = re.compile(rf"[a-z_]*{NAME} |[a-z_]+(?:\.[A-Za-z_]+){{2,}} ")
_BEFORE_A_VALUE = re.compile(r"(?:[:=] ?|-[A-Za-z]|-[pw] |%3[AaDd]| / )\Z")
_SIGNING_IN = re.compile(r"(?i)pass(?:w|phrase|\b)|pwd?\b|secret|cred(?:s|ential)|(?:log|sign)\w{0,4}[ -]?[io]n\b")


def spellings(secrets: Iterable[str]) -> list[str]:
    """Each as it is, and as an address, a form, a page, JSON, a shell and Base64 hold it."""
    return sorted({spelling for secret in secrets for spelling in _spellings(secret)})


def _spellings(secret: str) -> set[str]:
    in_address = {quote(secret, safe=safe) for safe in ("", "/", "!'()*")} | {quote_plus(secret)}
    in_address |= {re.sub("%..", lambda escape: escape[0].lower(), each) for each in in_address}
    in_page = {html.escape(secret), html.escape(secret, quote=False), html.escape(secret).replace("/", "&#x2F;")}
    in_json = {plain := json.dumps(secret)[1:-1], re.sub("[&<>]", lambda sign: rf"\u{ord(sign[0]):04x}", plain)}
    return {
        secret,
        *in_address,
        *(quote(each, safe="") for each in in_address),
        *in_page,
        *in_json,
        *(each.replace("/", r"\/") for each in in_json),
        re.sub(r"""[ !"#$&'()*;<>?\[\\\]`{|}]""", r"\\\g<0>", secret),
        *(b64encode(each.encode()).decode().rstrip("=") for each in (secret, f"{secret}\n")),
    }


def is_name(value: str) -> bool:
    """`password1` or `shop.auth.tokens`: code uses such a value as a name too."""
    return len(value) < 100 and _NAME.fullmatch(value + " ") is not None


def is_secret_at(secret: str, text: str, start: int) -> bool:
    """Part of a longer word never is. Nor is a name in code. An ordinary word must stand where a credential would."""
    end = start + len(secret)
    if start and text[start - 1] in "\"'`" and text.startswith(text[start - 1], end):
        return True
    if len(secret) < _SHORTEST_UNQUOTED or is_name(secret):
        return False
    if not _WORD_START.match(text, start) or not _WORD_END.match(text, end):
        return False
    if not _WORD.fullmatch(secret) or _RANDOM_LETTERS.search(secret):
        return True
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    if len(secret) < _SHORTEST_UNQUOTED_WORD or is_common(secret) or before.endswith(("_", "$", ".", "->")):
        return False
    if after.startswith(("_", "(")):
        return False
    if not is_ordinary(secret):
        return True
    return bool(after.startswith("@") or _BEFORE_A_VALUE.search(before) or _SIGNING_IN.search(f"{before} {after}"))
