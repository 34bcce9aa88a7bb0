"""Finds a reported secret in its file: by its value, or by what stands around the mask that the scanner put on it."""

import re
from typing import NamedTuple

from verifier import limits
from verifier.masking.claimed_secrets import assigned_values_in
from verifier.masking.redaction import secrets_in
from verifier.report import Lines
from verifier.source_text import SourceText

SCANNERS_MASK = re.compile(r"\[?REDACTED\]?|\*{3,}")
_SHORTEST_LINE = 8
_RANDOM = re.compile(r"(?=[\w+/=~-]*\d)(?=[\w+/=~-]*[A-Za-z])[\w+/=~-]{12,}|[A-Za-z+/=]{20,}")
_SETTING = re.compile(r"[\s\"'$-]*(?:[A-Za-z_.]{1,40}[\s\"']*){1,3}[=:(](?:\s*[A-Za-z_.]{1,30}\()?")


class SecretLine(NamedTuple):
    lines: Lines
    value: str  # Empty if it is not certain.
    nearby: tuple[str, ...]  # Masking these masks the value, whatever it is.


def is_masked(value: str) -> bool:
    """Wholly, or but for its first characters, as by `gitleaks --redact=50`."""
    return not value or value.endswith("...") or bool(SCANNERS_MASK.search(value))


def pieces_of(value: str) -> list[str]:
    """Masking goes line by line, and a key's first and last lines are no secret."""
    lines = [line.strip() for line in value.splitlines()]
    return lines if len(lines) == 1 else [each for each in lines if len(each) >= _SHORTEST_LINE and each[:5] != "-----"]


def line_of_value(text: SourceText, value: str, claimed: int | None) -> SecretLine | None:
    piece = next(iter(pieces_of(value)), "")
    if not piece or not (places := text.occurrences(piece)):
        return None
    lines = min(places, key=lambda each: abs(each.start - (claimed or 0)))
    words = {_whole_word(text.lines[each.start - 1], piece) for each in places}
    return SecretLine(lines, value, tuple(words - {piece}))


def _whole_word(line: str, piece: str) -> str:
    """Masking spares a part of a longer word."""
    before, _, after = line.partition(piece)
    head, tail = (re.split("[^A-Za-z0-9]", each, maxsplit=1)[0] for each in (before[::-1], after))
    return head[::-1] + piece + tail


def line_of_mask(text: SourceText, quote: str, lines: Lines) -> SecretLine | None:
    """None unless the cited lines hold something that looks like a secret."""
    cited = text.lines[lines.start - 1 : min(lines.end, lines.start + limits.QUOTE_LINES)] if text.holds(lines) else []
    if not cited or max(map(len, cited)) > limits.QUOTE_CHARACTERS:
        return None
    if len(cited) == 1 and (value := _under_the_mask(cited[0], quote)):
        return line_of_value(text, value, lines.start)
    found = secrets_in("\n".join(cited), text.path) or [each for line in cited for each in assigned_values_in(line)]
    found = found or [each for line in cited for each in _RANDOM.findall(line)]
    if not found:
        return None
    rests = [rest for line in cited if line.strip()[:5] != "-----" and (rest := _after_the_name(line))]
    return SecretLine(lines, found[0] if len(set(found)) == 1 else "", (*found, *rests))


def _under_the_mask(line: str, quote: str) -> str:
    parts = SCANNERS_MASK.split(quote.strip())
    if len(parts) != 2 or not parts[0] or line.count(parts[0]) != 1:
        return ""
    rest = line.partition(parts[0])[2]
    if (stars := quote.count("*") - parts[0].count("*") - parts[1].count("*")) and rest[stars:].startswith(parts[1]):
        return re.split(r"\s", rest[:stars] + ("" if parts[1] else rest[stars:]))[0] if " " not in rest[:stars] else ""
    value, after, _ = rest.partition(parts[1]) if parts[1] else (rest.strip(), "end", "")
    return value if after and not re.search(r"\s", value) else ""


def _after_the_name(line: str) -> str:
    name = _SETTING.match(line)
    rest = line[name.end() :] if name and not _RANDOM.search(name[0]) else line
    return rest.strip(" \t\"'`;,()[]{}")
