"""What of a report may go into an advisory: not who wrote it, to whom, or how they rated it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from verifier.readers import loose
from verifier.readers.written.facts import ABOUT_THE_SENDING, FORWARDED, LABELLED, LABELS, SIGN_OFF
from verifier.report import Writing

_CONTACT = re.compile(
    r"`[^`]{0,500}`|<?(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,7}\.[A-Za-z]{2,63}>?"
    r"|(?<!\S)\+\d{1,3}(?:[ -]\(?\d{2,5}\)?){2,5}\b"
)
_SIGNATURE = re.compile(r"(?i)(?!p\.?s\b|#)(?:\S++\s*+){1,8}")
_PERSONAL = {*ABOUT_THE_SENDING, *(label for label, fact in LABELS.items() if fact != "score")}
_SIGNATURE_LINES = 8


def without_its_sender(text: str, writing: Writing) -> str:
    lines = text.split("\n")
    in_code = {row for each in writing.blocks for row in range(each.lines.start - 1, each.lines.end)}
    prose = [row for row, line in enumerate(lines) if row not in in_code and line.strip()]
    dropped = {prose[at] for at in _personal([lines[row].strip()[:500] for row in prose], writing.reporter)}
    kept = (
        line if row in in_code else _without_contacts(line, writing.reporter)
        for row, line in enumerate(lines)
        if row not in dropped
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n")


def _without_contacts(line: str, reporter: str) -> str:
    """An address in backticks is a part of the attack."""
    line = _CONTACT.sub(lambda found: found[0] if found[0][0] == "`" else "[left out]", line)
    return line.replace(reporter, "[the reporter]") if " " in reporter else line


def _personal(prose: Sequence[str], reporter: str) -> Iterator[int]:
    for at, line in enumerate(prose):
        if (found := LABELLED.fullmatch(line)) and found[1].lower() in _PERSONAL:
            yield from range(at, min(at + (1 if found[2] else 2), len(prose)))
        elif at >= max(len(prose) - _SIGNATURE_LINES, 2) and (line == reporter or SIGN_OFF.fullmatch(line)):
            yield from takewhile(lambda row: _SIGNATURE.fullmatch(prose[row]), range(at, len(prose)))
        elif line == reporter or FORWARDED.fullmatch(line) or (at < 3 and line.isalpha() and loose.severity(line)):
            yield at
