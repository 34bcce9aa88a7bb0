"""All that a report's text may cite: its code blocks, and its places. `placing` settles which are exhibits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from verifier.report import Block, Citation, Exhibit, Lines, Offer
from verifier.vocabulary import BlockKind, Role
from verifier.written.block_kinds import Setting, classify, is_diff
from verifier.written.blocks import RawBlock, block_at, find_blocks, words_before_fence
from verifier.written.headings import heading_of
from verifier.written.places import Place, places_in

_LEAD_CHARACTERS = 300
_LINK_TARGET = re.compile(r"\]\([^)\s]{0,2000}\)|https?://\S+")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?] +(?=[A-Z`])")
_FILE_HEADER = re.compile(
    r"(?i)\s*(?:(?://+|#|/\*)\s*)?(?:file(?:name)?\s*:\s*\S+|(?:in )?[\w./-]+\.\w+(?:[:#][\w#:-]+)?|https?://\S+)\s*(?:\*/)?\s*"
)
_AFTER = re.compile(r"(?im)^[ \t]*(?://|#|/\*)[ \t]*(?:after|fixed|patched)(?: (?:the )?(?:fix|code|version))?[ :*/]*$")
_NO_OLD_CODE = re.compile(r"(?m)^(?:\+|---|@@|diff |index ).*\n?|^-")
_INLINE_QUOTE = re.compile(
    r"[`\d] (?:is|reads|contains|the code (?:is|calls|runs)):? `([^`]{0,200}(?: = |\w\([^`)])[^`]{1,200})`"
)
_SUGGESTS = re.compile(r"(?i)recommend|mitigat|remediat|\bpoc\b|proof.{0,4}of|reproduc|references")


class Citations(NamedTuple):
    blocks: tuple[Block, ...]
    exhibits: tuple[Exhibit, ...]  # In the order of the text.


def citations_in(text: str) -> Citations:
    lines = text.split("\n")
    blocks: list[Block] = []
    exhibits: list[Exhibit] = []
    heading, position = "", 0
    for block in [*find_blocks(lines), None]:
        end = block.lines.start - 1 if block else len(lines)
        before: list[str] = []
        for number in range(position, end):
            if (line := lines[number]) and not line.isspace():
                if (title := heading_of(line)) is not None:
                    heading, before = title, []
                before.append(line)
                places = _places(line, number + 1, Offer.NONE if _SUGGESTS.search(heading) else Offer.CLEAR)
                exhibits += [*places, *_inline_quote(line, places)]
        if not block:
            break
        position = block.lines.end
        before += filter(None, [words_before_fence(lines[end])])
        place = _place_beside(block, before, lines[position : position + 2])
        lead = _lead(before)
        kind, offer = classify(block, Setting(heading, lead, place is not None, _has_lines(block, before)))
        blocks.append(Block(kind, block.lines))
        if offer:
            exhibits += _quotes_of(block, place, Citation(block.lines.start, offer, lead=lead))
        elif kind is BlockKind.LOG:
            frames = (each for row in block.text.split("\n") for each in _places(row, block.lines.start, Offer.NONE))
            exhibits += (each for each in frames if each.lines)
    return Citations(tuple(blocks), tuple(exhibits))


def quotes_at(text: str, at: Lines) -> tuple[Exhibit, ...]:
    """Those of a block that a person says is a quote."""
    lines = text.split("\n")
    block, before = block_at(lines, at), [line for line in lines[: at.start - 1] if line.strip()]
    return tuple(_quotes_of(block, _place_beside(block, before, lines[at.end : at.end + 2]), Citation(at.start)))


def _inline_quote(line: str, places: Sequence[Exhibit]) -> list[Exhibit]:
    """As in "Line 12 of `x.py` is `run(command)`"."""
    found = _INLINE_QUOTE.search(line[:2000]) if len(places) == 1 and places[0].lines else None
    is_theirs = re.search(
        r"(?i)\b(?:fix|patch|payload|poc|exploit|should|input|my)", line[: found.start()] if found else ""
    )
    return [replace(places[0], quote=found[1])] if found and not is_theirs else []


def _quotes_of(block: RawBlock, place: Place | None, citation: Citation) -> Iterator[Exhibit]:
    """One, unless the block names a file before each of its parts. A fix in the same block is no part of it."""
    text = _NO_OLD_CODE.sub("", block.text) if is_diff(block) else _AFTER.split(block.text, 1)[0]
    part: list[str] = []
    for line in [*text.split("\n"), None]:
        if line is not None and not (len(line) < 400 and _is_file_header(line)):
            part.append(line)
            continue
        if (quote := "\n".join(part)).strip():
            own = place or Place("")
            where = Citation(citation.line, citation.offer, own.repository, own.revision, citation.lead)
            yield Exhibit(Role.SINK, own.path, own.lines, quote, citation=where)
        part, place = [], next(iter(places_in(line or "")), None)


def _is_file_header(line: str) -> bool:
    named = line.lstrip()[:5].lower() == "file:"
    return named or ("." in line and _FILE_HEADER.fullmatch(line) is not None and bool(places_in(line)))


def _places(line: str, number: int, offer: Offer) -> list[Exhibit]:
    """A file's name alone is no claim that the source has it."""
    return [
        Exhibit(
            Role.SINK,
            each.path,
            each.lines,
            citation=Citation(number, offer if each.lines else Offer.NONE, each.repository, each.revision),
        )
        for each in places_in(line)
    ]


def _place_beside(block: RawBlock, before: Sequence[str], after: Sequence[str]) -> Place | None:
    """The fence's own, else the nearest in the two lines before it, else a link that stands alone after it."""
    below = [line for line in after if len(line) < 400 and line.lstrip(" [(*").startswith(("http", "Source", "File"))]
    for line in (block.info.replace(":", " ", 1).replace("=", " "), *reversed(before[-2:]), *below[:1]):
        if places := places_in(line):
            return next((each for each in reversed(places) if each.lines), places[-1])
    return None


def _lead(before: Sequence[str]) -> str:
    """The last sentence with words in it."""
    for line in reversed(before[-2:]):
        if words := _LINK_TARGET.sub("", line[-2000:]).strip(" \t*_#>-"):
            return _SENTENCE_END.split(words[-_LEAD_CHARACTERS:])[-1]
    return ""


def _has_lines(block: RawBlock, before: Sequence[str]) -> bool:
    return any(each.lines for line in (block.info, *before[-1:]) for each in places_in(line))
