"""Searches the masked text of an indexed source, a page at a time."""

import time
from collections.abc import Callable
from typing import NamedTuple

from findings.source.index.reading import SourceIndex
from verifier.sources.patterns import TextPattern
from verifier.sources.places import Place, PlaceFinder

MAX_SECONDS = 2.0


class Matches(NamedTuple):
    places: list[Place]  # The first match in each line.
    following: tuple[int, int] | None  # Where to go on: a file's position, and an offset in it. None at the end.
    timed_out: bool = False


def search(
    index: SourceIndex,
    pattern: TextPattern,
    wanted: Callable[[str], bool] | None = None,
    start: tuple[int, int] = (0, 0),
    limit: int = 100,
) -> Matches:
    places, deadline = list[Place](), time.monotonic() + MAX_SECONDS
    for position, file in enumerate(index.tree.texts[start[0] :], start[0]):
        if wanted and not wanted(file.path):
            continue
        data, first, end, finder = index.text_map(file), file.entry.text_start, file.entry.text_end, None
        at = first + (start[1] if position == start[0] else 0)
        while at < end:
            if time.monotonic() > deadline and (position, at - first) != start:
                return Matches(places, (position, at - first), timed_out=True)
            span, following = pattern.first_in(data, at, end)
            if span and len(places) == limit:
                return Matches(places, (position, at - first))
            if span:
                finder = finder or PlaceFinder(file.path, index.text(file))
                places.append(finder.at(span[0] - first, span[1] - first))
                following = data.find(b"\n", span[0], end) + 1
            at = following
    return Matches(places, None)
