"""A quote can have the source's very characters, and still show other code than the source has."""

import re
from itertools import combinations

from verifier.code_syntax import PYTHON
from verifier.masking.file_kinds import is_program
from verifier.quotes.lexed_file import IS_WORDED
from verifier.quotes.markup import Freedom, read_quote
from verifier.report import Lines
from verifier.source_text import SourceText, normalise
from verifier.text import split_lines

COMMENTED_OUT = "In the source, this code is commented out."
INDENTED_OTHERWISE = "It indents a line otherwise than the source does, which moves it to another block."

_STATEMENT = re.compile(r"[\w$].*(?:;|\w\(.*\))", re.DOTALL)
_MARGIN = re.compile(r"[ \d:|]*")
_STEP = 2  # A gutter grows by one column from line 9 to 10.


def out_of_context(source: SourceText, quote: str, lines: Lines) -> str:
    """Why the quote is not the code on these lines, which hold its text. Empty if it is."""
    if not is_program(source.path):
        return ""
    if _is_commented_out(source, normalise(quote), lines):
        return COMMENTED_OUT
    widths = (4, 8) if "\t" in quote else (4,)
    moves = source.lexed.syntax is PYTHON and all(
        _moves_a_line(source, quote.expandtabs(each), lines) for each in widths
    )
    return INDENTED_OTHERWISE * moves


def _is_commented_out(source: SourceText, needle: str, lines: Lines) -> bool:
    """People do quote a comment's sentences without its signs, so only a statement counts."""
    if len(needle) > 2000 or not _STATEMENT.fullmatch(needle):
        return False
    file = source.lexed
    indexes, reading = file.on_lines(*lines), read_quote(needle, file.syntax, Freedom.LITERAL)
    in_a_string = indexes.start > 0 and file.last_line_of(indexes.start - 1) >= lines.start
    live, words = "".join(file.tokens[indexes.start : indexes.stop]), list(filter(IS_WORDED, reading.tokens))
    return bool(words) and not in_a_string and not any(word in live for word in words)


def _moves_a_line(source: SourceText, quote: str, lines: Lines) -> bool:
    """A first line often loses its indent when it is copied, and a mail may lose them all."""
    file, quoted = source.lexed, split_lines(quote.strip("\r\n"))
    quoted = quoted if quoted[0].startswith("  ") else quoted[1:]
    indents: list[tuple[int, int]] = []
    for number in range(lines.start, lines.end + 1):
        line, indexes = source.lines[number - 1].expandtabs(4), file.on_lines(number, number)
        if not indexes or file.depths[indexes.start]:
            continue
        code = line.strip()
        columns = [at for each in quoted if (at := each.find(code)) >= 0 and _MARGIN.fullmatch(each[:at])]
        if len(columns) == 1 and source.raw.lines[lines.start - 1 : lines.end].count(code) == 1:
            indents.append((columns[0], len(line) - len(line.lstrip())))
    steps = [(_step(a[0], b[0]), _step(a[1], b[1])) for a, b in combinations(set(indents), 2)]
    has_indents = any(each.startswith("  ") for each in quoted) or any(theirs for theirs, _ in steps)
    return has_indents and any(theirs != ours for theirs, ours in steps)


def _step(one: int, other: int) -> int:
    return (other - one >= _STEP) - (one - other >= _STEP)
