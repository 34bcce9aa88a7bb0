"""What a report says of itself: its title, its severity and who wrote it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from verifier.readers import loose
from verifier.text import shorten
from verifier.vocabulary import Severity
from verifier.written.headings import heading_of, is_section_name, plain

_TOP = 12  # The lines in which a title, a name or a lone severity is looked for.
_NAME_CHARACTERS = 100
LABELLED = re.compile(
    r"(?i)[\s>|#*_+-]{0,12}([a-z][a-z0-9 .-]{1,24}?)[\s*_]{0,4}(?:[:|]|\s[-–]\s|\Z)[\s*_:]{0,6}(.{0,400})"
)
LABELS = {
    **dict.fromkeys(("title", "subject", "vulnerability title", "report title"), "title"),
    **dict.fromkeys(
        ("severity", "risk", "severity level", "risk level", "risk rating", "estimated severity"), "severity"
    ),
    **dict.fromkeys(("cvss", "cvss score", "base score"), "score"),
    **dict.fromkeys(
        ("reporter", "reported by", "author", "researcher", "submitted by", "found by", "from"), "reporter"
    ),
    **dict.fromkeys(("discovered by", "auditor", "credit", "credits"), "reporter"),
}
_IN_TITLE = re.compile(
    r"(?i)[\[(](critical|high|medium|low|info(?:rmational)?)[\])]|^(critical|high|medium|low)(?: severity"
    r"| risk)? ?[:–-] "
)
_IN_WORDS = re.compile(r"(?i)\b(?:an?|as|is) \**(critical|high|medium|low)\**[ -](?:severity|risk)\b")
_VECTOR = re.compile(r"(?i)CVSS:[34]\.[01](?:/[A-Z]{1,3}:[A-Z]{1,5}){8,40}")
_GREETING = re.compile(r"(?i)(?:hi|hello|hey|dear|greetings|good \w+)\b.{0,40}")
SIGN_OFF = re.compile(
    r"(?i)(?:(?:best|kind|warm) )?(?:regards|wishes)[,.]?|(?:thanks|thank you|cheers|sincerely|best),"
)
_ADDRESS = re.compile(r"\s*<[^<>]*>")
_SEVERITY_WORD = re.compile(
    r"(?i)\W{0,6}(critical|high|medium|moderate|low|info(?:rmational)?)\b(?!-(?!severity|risk)\w)"
)
_TICKED = re.compile(r"(?i)\[x\]\s*(.*)")
FORWARDED = re.compile(r"(?i)\W*(?:begin )?forwarded message\W*")
_COMMIT = re.compile(r"(?i)(?:commit|merge:) [0-9a-f]{6}")
_SMALL_TALK = re.compile(
    r"(?i)(?:sure|certainly|of course|okay|thanks?|here is|here's|i hope|hope|my name|i am a|i'm a)\b"
)
ABOUT_THE_SENDING = ("to", "cc", "date", "sent", "reply-to", "email", "e-mail", "contact", "phone")


class Facts(NamedTuple):
    title: str
    severity: Severity | None
    reporter: str
    vector: str


def facts_of(prose: Sequence[str], title: str = "") -> Facts:
    """`prose` holds its lines outside code, without the blank ones. `title` is known from elsewhere."""
    labelled: dict[str, str] = {}
    for label, value in _labelled(prose):
        labelled.setdefault(label, value)
    if forwarded := [index for index, line in enumerate(prose[:50]) if FORWARDED.fullmatch(line[:100])]:
        labelled |= dict(_labelled(prose[forwarded[-1] + 1 : forwarded[-1] + 6]))
    top = [line[:1000] for line in prose[:_TOP]]
    lone = next(
        (index for index, line in enumerate(top[:3]) if line.strip().isalpha() and loose.severity(line.strip())), None
    )
    title = title or labelled.get("title") or _title(top, lone)
    vector = next(
        (found[0].upper() for line in prose if "VSS:" in line.upper() and (found := _VECTOR.search(line))), ""
    )
    worded = (found[1] for line in prose[:40] if (found := _IN_WORDS.search(line[:2000])))
    in_title = next(filter(None, found.groups())) if (found := _IN_TITLE.search(title)) else ""
    severity = (
        _severity(labelled.get("severity", ""))
        or (loose.severity(top[lone].strip()) if lone is not None else None)
        or loose.severity(in_title)
        or _severity(labelled.get("score", ""), scores=True)
        or loose.severity(next(worded, ""))
    )
    # A contest's form has the author on its first line, one word for the severity on the next, and then the title.
    on_a_form = len(top) > 2 and top[1].strip().isalpha() and (lone == 1 or top[2].startswith("# "))
    reporter = labelled.get("reporter") or (top[0] if on_a_form and heading_of(top[0]) is None else _signature(prose))
    return Facts(title, severity, _name(reporter), vector)


def _labelled(prose: Sequence[str]) -> Iterator[tuple[str, str]]:
    """From "Severity: High", a table's row, or a heading with its value on the next line."""
    for index, line in enumerate(prose):
        if len(line) > 500 or not (found := LABELLED.fullmatch(line)) or not (label := LABELS.get(found[1].lower())):
            continue
        if label in ("title", "reporter") and found[1].lower() in ("from", "subject") and index >= _TOP:
            continue
        if index and _COMMIT.match(prose[index - 1]):  # Its author did not write the report.
            continue
        following = prose[index + 1] if index + 1 < len(prose) and not found[2] else ""
        if "[ ]" in (choices := "\n".join([found[2], *prose[index + 1 : index + 7]])) and "[" in found[2] + following:
            if ticked := _TICKED.search(choices):
                yield label, plain(ticked[1])
            continue
        if value := plain(found[2].strip("| \t") or ("" if following.startswith("#") else following[:400])):
            yield label, value


def _severity(value: str, *, scores: bool = False) -> Severity | None:
    if found := _SEVERITY_WORD.match(value):
        return loose.severity(found[1])
    if "-" in value.partition(" ")[0]:
        return None
    return loose.severity(value, scores=scores) or loose.severity(value.partition(" ")[0], scores=scores)


def _title(top: Sequence[str], lone: int | None) -> str:
    """The first heading that names no section, else the first line that says something."""
    said = [line for line in top[0 if lone is None or lone > 1 else lone + 1 :] if re.search(r"[^\W\d]", line)]
    for index, line in enumerate(said):
        if line.lstrip().startswith("#") and (heading := heading_of(line)):
            if not is_section_name(heading) and not _is_labelled(line):
                return heading
            if (
                heading.lower() not in ("lines of code", "vulnerability details")
                and index < len(said) - 1
                and said[index + 1][0] != "#"
            ):
                break
    usable = (
        plain(line).lstrip("#>-* ")
        for line in said
        if not (_GREETING.fullmatch(line.strip()) or _is_labelled(line) or line.lstrip().startswith("http"))
        and not is_section_name(heading_of(line) or line.strip())
    )
    sentences = (each for line in usable for each in re.split(r"(?<=[.!?]) ", line))
    return shorten(next((each for each in sentences if not _SMALL_TALK.match(each)), ""), 150)


def _is_labelled(line: str) -> bool:
    return bool((found := LABELLED.fullmatch(line)) and found[1].lower() in (*LABELS, *ABOUT_THE_SENDING, "cwe"))


def _signature(prose: Sequence[str]) -> str:
    ending = [line.strip() for line in prose[-5:] if len(line) < 200]
    names = (name for words, name in pairwise(ending) if SIGN_OFF.fullmatch(words))
    return next((name for name in names if len(name.split()) <= 4 and not name.lower().startswith("sent from")), "")


def _name(words: str) -> str:
    """An address stands in only where there is no name: a name may be printed in an advisory."""
    name = plain(_ADDRESS.sub("", words)).strip("\"'[] ") or words.strip("<> ")
    return shorten(name, _NAME_CHARACTERS)
