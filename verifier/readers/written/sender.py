"""What of a report may go into an advisory: not who wrote it, to whom, or how they rated it."""

import re
from collections.abc import Iterator, Sequence

from verifier.readers import loose
from verifier.readers.written.facts import ABOUT_THE_SENDING, FORWARDED, LABELLED, LABELS, SIGN_OFF
from verifier.report import Writing

_MAIL_ADDRESS = re.compile(r"<?(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,7}\.[A-Za-z]{2,63}>?")
_PERSONAL = {*ABOUT_THE_SENDING, *(label for label, fact in LABELS.items() if fact != "score")}
_SIGNATURE_LINES = 8


def without_its_sender(text: str, writing: Writing) -> str:
    lines = text.split("\n")
    in_code = {row for each in writing.blocks for row in range(each.lines.start - 1, each.lines.end)}
    prose = [row for row, line in enumerate(lines) if row not in in_code and line.strip()]
    dropped = {prose[at] for at in _personal([lines[row].strip()[:500] for row in prose], writing.reporter)}
    kept = (
        line if row in in_code else _MAIL_ADDRESS.sub("[an address]", line)
        for row, line in enumerate(lines)
        if row not in dropped
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n")


def _personal(prose: Sequence[str], reporter: str) -> Iterator[int]:
    for at, line in enumerate(prose):
        if (found := LABELLED.fullmatch(line)) and found[1].lower() in _PERSONAL:
            yield from range(at, min(at + (1 if found[2] else 2), len(prose)))
        elif line == reporter or FORWARDED.fullmatch(line) or (at < 3 and line.isalpha() and loose.severity(line)):
            yield at
        elif at >= len(prose) - _SIGNATURE_LINES and SIGN_OFF.fullmatch(line):
            yield from range(at, len(prose))
