"""Finds a stated refusal in a body's shown text: as whole words, in any letter case, and not negated."""

import html
import re
from collections.abc import Sequence

from verifier.probes.shown_text import shown_text

_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|([/\"']))")
_LONG_NUMBER = re.compile(r"&#\d{9,}")  # `html.unescape` raises on thousands of digits.
# A negation reaches over three words, and not past punctuation or a conjunction.
_NEGATED = re.compile(
    r"(?:\b(?:not|no|never|cannot|nothing|none|nobody|neither|nor|without)|n't)\s+"
    r"(?:(?!(?:and|but|so|because)\b)[\w']+\s+){0,3}[\"'“‘]?$|\b(?:un|non|not|never)-$",
    re.IGNORECASE,
)
_FALSY_VALUE = re.compile(
    r"""(?i)["']?\s{0,9}[:=]\s{0,9}["']?(?:false|null|none|no|0|\[\s{0,9}\]|\{\s{0,9}\}|["'])["']?\s{0,9}(?:[,;}&<\n]|$)"""
)
_LOOK_BACK = 80


def stated_refusals(refusals: Sequence[str], body: str) -> list[str]:
    """Those of `refusals` that the body states."""
    text = _readable(body) if refusals else ""
    return [refusal for refusal in refusals if _contains_phrase(_readable(refusal).split(), text)]


def _contains_phrase(words: list[str], text: str) -> bool:
    if not re.search(r"\w", "".join(words)):
        return False
    # "-1", WordPress's answer to a bad nonce, is no whole word in "utf-1".
    # Nor is a word a refusal as a part of a path or as a class's name: "/faq/blocked", ".blocked".
    opening = r"(?<![\w/#])(?<![\s{};,]\.)" if re.match(r"[\w-]", words[0]) else ""
    ending = r"(?!\w)" if re.search(r"\w$", words[-1]) else ""
    pattern = opening + r"\s+".join(map(re.escape, words)) + ending
    return any(
        not _NEGATED.search(text, max(0, found.start() - _LOOK_BACK), found.start())
        and not _FALSY_VALUE.match(text, found.end())
        for found in re.finditer(pattern, text, re.IGNORECASE)
    )


def _readable(text: str) -> str:
    """As a person would read it, so that markup and escapes neither split a refusal nor hide its negation."""
    text = _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[3] or "\n", text)
    text = shown_text(text)
    return re.sub(r"\s{2,}", _one_space, html.unescape(_LONG_NUMBER.sub("", text))).replace("’", "'")


def _one_space(match: re.Match[str]) -> str:
    return "\n" if "\n" in match[0] else " "
