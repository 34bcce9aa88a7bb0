"""A file as the lexer reads it, without its comments.

`code_tokens` also drops wrapping brackets and trailing commas, which takes whole statements. A quote begins and ends
anywhere, so it is compared before that step.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

from verifier.code_syntax import Syntax
from verifier.report import Lines

IS_WORDED = re.compile(r"\w").search
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def squeezed(text: str) -> str:
    return "".join(text.split())


def without_indents(token: str) -> str:
    """A string of several lines is indented anew with the code around it."""
    return "\n".join(map(str.strip, token.split("\n")))


@lru_cache(maxsize=4)
def depths_of(tokens: tuple[str, ...]) -> list[int]:
    """How many brackets are open before each token, and after the last."""
    return list(accumulate((_DEPTH.get(token, 0) for token in tokens), initial=0))


class LexedFile:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.syntax, self._text = syntax, text
        self.tokens: list[str] = []
        self.lines: list[int] = []  # Of each token.
        lexed, line = syntax.pattern.findall(text), 1
        comments = {"", "\\\n", *filter(syntax.comment.match, set(lexed))}
        for token in lexed:
            if token == "\n":
                line += 1
                continue
            if token not in comments:
                self.tokens.append(without_indents(token) if "\n" in token else token)
                self.lines.append(line)
            line += token.count("\n")

    @cached_property
    def squeezed(self) -> str:
        """With its comments."""
        return squeezed(self._text)

    def squeezed_around(self, lines: Lines) -> str:
        """These lines, with the comments that lead up to them and follow them."""
        inside = self.on_lines(*lines)
        first = self.lines[inside.start - 1] if inside.start else 0
        last = self.lines[inside.stop] if inside.stop < len(self.lines) else None
        return "".join(self._squeezed_lines[first:last])

    @cached_property
    def _squeezed_lines(self) -> list[str]:
        return list(map(squeezed, self._text.split("\n")))

    @cached_property
    def depths(self) -> list[int]:
        return depths_of(tuple(self.tokens))

    @cached_property
    def lines_by_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for token, line in zip(self.tokens, self.lines, strict=True):
            found[token].append(line)
        return {token: lines for token, lines in found.items() if IS_WORDED(token)}

    @cached_property
    def _joined(self) -> str:
        return "\0" + "\0".join(self.tokens) + "\0"

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate((len(token) + 1 for token in self.tokens), initial=0))

    def holds(self, tokens: Sequence[str]) -> bool:
        return "\0" + "\0".join(tokens) + "\0" in self._joined

    def find(self, tokens: Sequence[str], start: int = 0, stop: int | None = None) -> Iterator[int]:
        """The index of each place where these tokens follow each other, within the tokens from `start` to `stop`."""
        needle, offsets = "\0" + "\0".join(tokens) + "\0", self._offsets
        end = offsets[len(self.tokens) if stop is None else stop] + 1
        position = self._joined.find(needle, offsets[start], end)
        while position >= 0:
            yield bisect_left(offsets, position)
            position = self._joined.find(needle, position + 1, end)

    def on_lines(self, first: int, last: int) -> range:
        return range(bisect_left(self.lines, first), bisect_right(self.lines, last))

    def last_line_of(self, index: int) -> int:
        return self.lines[index] + self.tokens[index].count("\n")
