"""Headings, as Markdown and plain text write them."""

import re

_LONGEST = 1000
_MARKED = re.compile(r" {0,3}#{1,6}(?:[ \t]+|(?=[A-Z]))(.*)")
_BOLD = re.compile(r"\s*(?:\*\*|__)([^*_]{2,60}?):?(?:\*\*|__):?\s*")
_PLAIN = re.compile(
    r"(?i)(?:\d\. )?(summary|description|details?|impact|poc|proof.of.concept|steps to reproduce|reproduction"
    r"|exploit|root cause"
    r"|(?:recommended |suggested |proposed )?(?:recommendations?|remediation|mitigation|fix|patch|solution)"
    r"|references|vulnerable code):?\s*"
)


def heading_of(line: str) -> str | None:
    """Its words, or None for a line that is no heading."""
    if len(line) > _LONGEST:
        return None
    found = _MARKED.fullmatch(line) or _BOLD.fullmatch(line) or _PLAIN.fullmatch(line)
    return plain(found[1].rstrip("# ")) if found else None


def is_section_name(heading: str) -> bool:
    """It heads a part of any report, and is no title."""
    return _PLAIN.fullmatch(heading) is not None or _SECTIONS.fullmatch(heading) is not None


_SECTIONS = re.compile(
    r"(?i)(?:(?:security |vulnerability |bug |finding ){1,2}(?:report|advisory|details?|description|summary)|report"
    r"|title|severity|risk"
    r"|lines of code|overview|introduction|background|brief/intro|issue|findings?|code snippet|tools? used"
    r"|reporter|affected \w+):?"
)


def plain(words: str) -> str:
    """Without Markdown's emphasis, code marks and link targets."""
    return " ".join(re.sub(r"\*\*|`|(?<=\])\(https?://[^)\s]*\)", "", words).split())
