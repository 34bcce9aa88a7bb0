"""Keyed hashes of a run of code tokens, by which a file can be searched for code whose text is not stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

_HASH_LENGTH = 16
_LANDMARK_LENGTH = 6


class TokenSpan(Struct, frozen=True, array_like=True, gc=False):
    digest: str
    length: int
    landmark: str  # A hash of its longest token. A search looks only where that token stands.
    landmark_offset: int
    in_comment: bool = False  # Its lines hold no code, so these are the tokens of their plain text.


def hash_span(tokens: list[str], keyed_hash: Callable[[str], str], *, in_comment: bool = False) -> TokenSpan:
    longest = max(tokens, key=len)
    landmark = keyed_hash(longest)[:_LANDMARK_LENGTH]
    return TokenSpan(_digest(tokens, keyed_hash), len(tokens), landmark, tokens.index(longest), in_comment)


class SpanSearch:
    def __init__(self, spans: Iterable[TokenSpan], keyed_hash: Callable[[str], str]) -> None:
        self._hash = keyed_hash
        self._digests: set[str] = set()
        self._shapes: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for span in spans:
            self._digests.add(span.digest)
            self._shapes[span.landmark].add((span.landmark_offset, span.length))

    def __bool__(self) -> bool:
        return bool(self._digests)

    def find(self, tokens: list[str]) -> Iterator[tuple[str, range]]:
        """The digest and the indexes of each occurrence."""
        shapes = {token: self._shapes.get(self._hash(token)[:_LANDMARK_LENGTH], ()) for token in set(tokens)}
        for index, token in enumerate(tokens):
            for offset, length in shapes[token]:
                start = index - offset
                if start >= 0 and (digest := _digest(tokens[start : start + length], self._hash)) in self._digests:
                    yield digest, range(start, start + length)


def _digest(tokens: list[str], keyed_hash: Callable[[str], str]) -> str:
    return keyed_hash("\0".join(tokens))[:_HASH_LENGTH]
