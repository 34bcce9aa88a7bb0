"""Splits an audit into its numbered findings."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from verifier.readers.written.facts import facts_of
from verifier.vocabulary import Severity
from verifier.written.headings import heading_of, plain

_NUMBERED = re.compile(
    r"(?i) {0,3}(?P<marks>#{1,6}[ \t]*|\*\*)?[*\[(]{0,4}(?:\d{1,2}(?:\.\d{1,2})*\.? )?[*\[]{0,3}"
    r"(?P<label>(?:issue |finding )?(?P<letter>CRIT|HIGH|MED|LOW|INFO|NC|QA|[CHMLIGN])-\d{1,3}"
    r"|(?:finding|issue|vulnerability|bug) (?:no\. ?|#)?\d{1,3})(?![\w-]"
    r"|\.\d)[*\])]{0,4}(?P<sign>\s?[:.–—-])?\s*(?P<title>.*)"
)
_OWN_NUMBERS = re.compile(  # A firm's, such as `SHOP-001`, or plain ones. Most must state a severity.
    r" {0,3}(?P<marks>#{1,6}[ \t]+)\[?(?P<letter>)(?P<label>(?:[A-Z]{2,10}-){1,3}\d{1,4}"
    r"|\d{1,3}(?:\.\d{1,3})?)(?P<sign>[.:)\]]| -|)"
    r"\s+(?P<title>.*)"
)
_A_PART = re.compile(
    r"(?i)(?:(?:executive )?summary|description|details|impact|likelihood|severity|risk|scope|introduction"
    r"|overview|findings"
    r"|methodology|conclusion|recommendations?|proof of concept|steps to reproduce)\s*(?:$|[(:\[])"
)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_SEVERITIES = {"C": Severity.CRITICAL, "H": Severity.HIGH, "M": Severity.MEDIUM, "L": Severity.LOW}
_PLAIN_LEVEL = 7
_SHORTEST_BODY = 2  # Lines. With fewer it is an entry in a table of contents.


class Section(NamedTuple):
    label: str  # Such as "H-01".
    title: str
    severity: Severity | None
    rows: range


def numbered_findings(lines: Sequence[str], in_code: Collection[int]) -> list[Section]:
    """Empty unless there are several. `in_code` holds the indexes of the lines in code blocks."""
    if sections := _sections(lines, in_code, _NUMBERED):
        return sections
    sections = [
        each for each in _sections(lines, in_code, _OWN_NUMBERS) if not _A_PART.match(each.title.partition(": ")[2])
    ]
    prose = ([lines[row] for row in each.rows if row not in in_code and lines[row].strip()] for each in sections)
    rated = sum(facts_of(own, each.title).severity is not None for each, own in zip(sections, prose, strict=True))
    return sections if rated > 1 and 2 * rated > len(sections) else []


def _sections(lines: Sequence[str], in_code: Collection[int], head: re.Pattern[str]) -> list[Section]:
    heads = {
        index: found
        for index, line in enumerate(lines)
        if index not in in_code and len(line) < 1000 and (found := head.fullmatch(line))
        if found["marks"] or found["sign"] or line.lstrip().startswith("[")
    }
    if len(heads) < 2:
        return []
    levels = {index: (found["marks"] or "").count("#") or _PLAIN_LEVEL for index, found in heads.items()}
    marked = [index for index in heads if levels[index] < _PLAIN_LEVEL]
    starts = marked or list(heads)
    if not any(heads[start]["letter"] or heads[start]["title"] for start in starts) and _is_inside_a_report(
        lines, starts[0]
    ):
        return []
    sections = []
    for start, following in zip(starts, [*starts[1:], len(lines)], strict=True):
        rows = range(start, _end(lines, in_code, start, following, levels[start]))
        if sum(bool(lines[index].strip()) for index in rows) >= _SHORTEST_BODY:
            found = heads[start]
            letter = (found["letter"] or "").upper()
            severity = _SEVERITIES.get(letter[:1], Severity.INFO) if letter else None
            label = found["label"].removeprefix("Issue ") if letter else found["label"]
            sections.append(Section(label, f"{label}: {plain(found['title'])}".strip(": "), severity, rows))
    return sections if len({each.label for each in sections}) > 1 else []


def _end(lines: Sequence[str], in_code: Collection[int], start: int, following: int, level: int) -> int:
    """At the next finding, or at a heading of the audit's own, such as "Medium findings" or "Disclaimer"."""
    for index in range(start + 1, following):
        higher = (
            index not in in_code and (found := _HEADING.match(lines[index])) and len(found[1]) < level < _PLAIN_LEVEL
        )
        if higher and re.search(
            r"(?i)findings|issues|severity|risk|disclaimer|disclosure|appendix|conclusion", lines[index]
        ):
            return index
    return following


def _is_inside_a_report(lines: Sequence[str], start: int) -> bool:
    """A single report can number its points "Issue 1" and "Issue 2", under a heading such as "Details"."""
    above = next(filter(None, map(heading_of, reversed(lines[:start]))), "")
    return re.search(r"(?i)detail|description|root cause|impact", above) is not None
