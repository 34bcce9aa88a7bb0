"""Finds lines that were edited where they stood, for a claim that no tool reports again."""

import re
from difflib import SequenceMatcher

from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.report import Lines
from verifier.source_text import SourceText

_WORD = re.compile(r"\w+")
_ALIKE = 0.5  # The share of words that the old lines and the new have in common, in order.


def edited_in_place(mark: LocationHashes, old_text: str, source: SourceText, hasher: KeyedHasher) -> Lines | None:
    """The lines most like `old_text` that stand beside one of its neighbours. A neighbour itself is other code."""
    lines, words = source.raw.compared.lines, _WORD.findall(old_text)
    worded = [(row, hasher.short_hash(line)) for row, line in enumerate(lines) if _WORD.search(line)]
    height, neighbours = sum(_WORD.search(line) is not None for line in old_text.split("\n")), mark.neighbours()
    best: tuple[float, Lines] | None = None
    for at in (at for at, (_, digest) in enumerate(worded) if digest in neighbours):
        for stretch in (worded[at + 1 : at + 1 + height], worded[max(at - height, 0) : at]):
            if not (rows := [row for row, digest in stretch if digest not in neighbours]):
                continue
            now = _WORD.findall("\n".join(source.redacted_lines[rows[0] : rows[-1] + 1]))
            share = SequenceMatcher(None, words[:500], now[:500], autojunk=False).ratio()
            if share >= _ALIKE and (not best or share > best[0]):
                best = share, Lines(rows[0] + 1, rows[-1] + 1)
    return best[1] if best else None
