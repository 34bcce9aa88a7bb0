"""Finds the code blocks in a report's lines.

CommonMark would take the rest of a report for code where somebody forgot a fence, and a mail's code has none at all.
"""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from verifier.report import Block, Lines

_OPENING = re.compile(r"([ \t>]*+)(?:(?:[-*+]|\d{1,3}[.)])[ \t]+|[^`~]{1,300}:[ \t]*)?(`{3,}+|~{3,}+)(.*)")
_ONE_LINE = re.compile(r"(.+?)`{3,}\s*")
_INFO = re.compile(r"[\w+#.-]*(?:[\s:{`].*)?|\S*\.\w+\S*|\{.*\}")
_LANGUAGE = re.compile(r"(?i)\s*[a-z][\w+#-]{0,15}\s*")
_SECTION = re.compile(
    r"(?i)#{2,4} +\**(?:impact|recommend|mitigat|remediat|tools? used|code snippet|poc|proof of|summary)"
)
_STATEMENT = re.compile(
    r"[;{}]\s*(?://.*|#.*)?$|^\s*(?:def|class|if|elif|for|while|with)\b.*:$|^\s*(?:return|import|raise"
    r"|from \S+ import)\b\s?\S*"
    r"|^\s*[\w.$\[\]\"'>*-]+ ?[-+|:]?= ?\S|^\s*[\w.$:>-]+\(.*[(),]$|^\s*(?:<\?php|#include|\)|\])"
)
_WORDS_IN_A_ROW = re.compile(r"(?<!\S)(?:[A-Za-z']{1,20},? ){5}")
_IN_QUOTES_OR_COMMENT = re.compile(r"\"[^\"]{0,500}\"|(?<!\w)'[^']{0,500}'|(?://|#|/\*|^\s*\*).*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s")
_READ_OF_A_LINE = 400


class RawBlock(NamedTuple):
    lines: Lines  # With its fences.
    text: str
    info: str = ""  # What follows the opening fence.
    fenced: bool = True


def find_blocks(lines: Sequence[str]) -> list[RawBlock]:
    fenced, blocks, position = list(_fenced(lines)), [], 0
    for block in fenced:
        blocks += [*_unfenced(lines, position, block.lines.start - 1), block]
        position = block.lines.end
    return [*blocks, *_unfenced(lines, position, len(lines))]


def block_at(lines: Sequence[str], at: Lines) -> RawBlock:
    """A block that `find_blocks` found earlier."""
    own = lines[at.start - 1 : at.end]
    found = next(_fenced(own), None)
    return found._replace(lines=at) if found else RawBlock(at, dedent("\n".join(own)), fenced=False)


def prose_lines(lines: Sequence[str], blocks: Sequence[Block]) -> list[str]:
    """Those outside the blocks, without the blank ones."""
    in_code = {number for block in blocks for number in range(block.lines.start, block.lines.end + 1)}
    return [line for number, line in enumerate(lines, 1) if number not in in_code and line.strip()]


def words_before_fence(line: str) -> str:
    """As in "The code: ```php"."""
    found = _OPENING.match(line)
    return line[found.end(1) : found.start(2)] if found else ""


def is_prose(line: str) -> bool:
    return _WORDS_IN_A_ROW.search(_IN_QUOTES_OR_COMMENT.sub("", line[:_READ_OF_A_LINE])) is not None


def is_statement(line: str) -> bool:
    return _STATEMENT.search(line[:_READ_OF_A_LINE].rstrip()) is not None and not is_prose(line)


def _fenced(lines: Sequence[str]) -> Iterator[RawBlock]:
    marked = [index for index, line in enumerate(lines) if "```" in line or "~~~" in line]
    turn = 0
    while turn < len(marked):
        first, turn = marked[turn], turn + 1
        if not (found := _OPENING.match(lines[first])):
            continue
        margin, fence, info = found.groups()
        if "```" in info:
            if (whole := _ONE_LINE.fullmatch(info[:5000])) and "```" not in whole[1]:
                yield RawBlock(Lines(first + 1, first + 1), whole[1].strip())
            continue
        body = [] if _INFO.fullmatch(info.strip()[:300]) and not is_statement(info) else [info]
        while turn < len(marked) and fence[:3] not in (last := lines[marked[turn]].strip("> \t"))[:3] + last[-3:]:
            turn += 1
        while turn < len(marked) and len(fence) > 3 and fence not in lines[marked[turn]]:
            turn += 1
        end = marked[turn] if turn < len(marked) else len(lines)
        last = lines[end].strip("> \t") if end < len(lines) else ""
        # A fence that names a language opens the next block, so this one was never closed.
        closed = bool(last) and not (last.startswith(fence) and _LANGUAGE.fullmatch(last.lstrip(fence[0])[:40]))
        if not closed:
            end = next((index for index in range(first + 1, end) if _SECTION.match(lines[index])), end)
        own = [_unquoted(line, margin.count(">")) for line in lines[first + 1 : end]]
        own += [lines[end].rstrip().rstrip(fence[0])] if closed and not last.startswith(fence[:3]) else []
        turn += closed
        yield RawBlock(Lines(first + 1, end + closed), dedent("\n".join(body + own)), "" if body else info.strip())


def _unquoted(line: str, depth: int) -> str:
    for _ in range(depth):
        line = rest[1:] if (rest := line.lstrip(" \t")).startswith(">") else line
    return line


def _unfenced(lines: Sequence[str], start: int, stop: int) -> Iterator[RawBlock]:
    """Runs of lines that read as code, or that are set in from the text, with the blank lines between them."""
    first = last = -1
    for index in range(start, stop + 1):
        line = lines[index] if index < stop else "end"
        if not line or line.isspace():
            continue
        set_in = line.startswith(("  ", "\t")) and not _LIST_ITEM.match(line) and "://" not in line[:_READ_OF_A_LINE]
        goes_on = first >= 0 and index == last + 1 and line.startswith(("//", "/*", "...", "…", "@>", "else"))
        if index < stop and (goes_on or (set_in and not is_prose(line)) or _is_bare_code(line)):
            first, last = index if first < 0 else first, index
        elif first >= 0:
            own = lines[first : last + 1]
            if any(map(is_statement, own)):
                yield RawBlock(Lines(first + 1, last + 1), dedent("\n".join(own)), fenced=False)
            first = -1


def _is_bare_code(line: str) -> bool:
    return line[0] not in "#`[|>" and "`" not in line and is_statement(line) and not _LIST_ITEM.match(line)
