"""Compares a finding's evidence in two runs, to decide whether an earlier decision still applies."""

from collections.abc import Sequence
from enum import IntEnum

from verifier.exhibit_placement import PlacedExhibit
from verifier.recognition.code_search import places_of
from verifier.recognition.feed_hashes import SinkFeeds
from verifier.recognition.file_hasher import FileHasher
from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.sources import Source
from verifier.vocabulary import Role


class EvidenceChange(IntEnum):
    """How much the evidence changed, from least to most. Comments and formatting are no change."""

    NONE = 0
    NEARBY = 1  # Code around an exhibit changed.
    RECITED = 2  # The code is the same, but the run cites other parts of it, or could check what was unchecked.
    MOVED_AWAY = 3  # An exhibit's code is the same, but none of the code around it is.
    COPIED = 4  # A copy of the sink stands beside it, and either may be the one that was read.
    GUARD = 5  # A check on the way to the sink changed, or is gone.
    FEED = 6  # Code that feeds the sink changed.
    FUNCTION = 7  # The sink stands in another function.
    TEXT = 8  # An exhibit's own code changed.

    @property
    def reopens(self) -> bool:
        return self >= EvidenceChange.MOVED_AWAY

    @property
    def is_rewrite(self) -> bool:
        """The code that a rating was of is no longer there."""
        return self >= EvidenceChange.GUARD


def evidence_change(
    before: Sequence[PlacedExhibit], after: Sequence[PlacedExhibit], source: Source | None, hasher: KeyedHasher
) -> EvidenceChange:
    """`source` is the one in which `after` was placed."""
    recited = sorted(map(_citation, before)) != sorted(map(_citation, after))
    differences = [_exhibit_change(old, old.mark, after, source, hasher) for old in before if old.mark]
    return max([*differences, EvidenceChange.RECITED if recited else EvidenceChange.NONE])


def _citation(exhibit: PlacedExhibit) -> tuple[str, str, str]:
    return exhibit.role, exhibit.status, exhibit.mark.text if exhibit.mark else exhibit.path + exhibit.sha256


def _exhibit_change(
    old: PlacedExhibit, mark: LocationHashes, after: Sequence[PlacedExhibit], source: Source | None, hasher: KeyedHasher
) -> EvidenceChange:
    again = [(new.mark, new.feeds) for new in after if new.mark and mark.same_code(new.mark)]
    # The old exhibit has only a quote. Without source, a different quote is the only sign of a change.
    if not mark.height:
        return EvidenceChange.NONE if again or source or old.status.refused else EvidenceChange.TEXT
    if source and not mark.code and (change := _change_since_first_release(mark, after, source, hasher)):
        return change
    if again := [(new, feeds) for new, feeds in again if new.height]:
        return min(max(_change_around(mark, new), _change_upstream(old, mark, new, feeds)) for new, feeds in again)
    if source is None or old.path not in source.sizes:
        return EvidenceChange.TEXT
    if source.sha256(old.path) == old.sha256 or not source.searchable(old.path):
        return EvidenceChange.RECITED
    text = source.text(old.path)
    file = FileHasher(hasher, text)
    # The run cites other lines, so the old ones are judged where they stand today.
    changes = (_change_upstream(old, mark, file.mark(at), file.feeds(at)) for at in places_of(mark, text, hasher))
    return max(min(changes, default=EvidenceChange.TEXT), EvidenceChange.RECITED)


def _change_upstream(
    old: PlacedExhibit, was: LocationHashes, now: LocationHashes, feeds: SinkFeeds | None
) -> EvidenceChange:
    """What a sink's safety rests on, beyond its own lines."""
    # A formatter can put other statements on the cited lines.
    if old.role is not Role.SINK or (was.same_place(now) and was.span != now.span):
        return EvidenceChange.NONE
    if old.feeds and feeds:
        if old.feeds.function != feeds.function:
            return EvidenceChange.FUNCTION
        if old.feeds.fingerprint != feeds.fingerprint:
            return EvidenceChange.FEED
        if old.feeds.lost_a_guard(feeds):
            return EvidenceChange.GUARD
    return EvidenceChange.COPIED if now.may_be_a_copy_of(was) else EvidenceChange.NONE


def _change_since_first_release(
    was: LocationHashes, after: Sequence[PlacedExhibit], source: Source, hasher: KeyedHasher
) -> EvidenceChange:
    """Release 0.1.0 stored no feeds, but only the lines that a sink is indented under, and its neighbours."""
    for new in after:
        if not (new.feeds and new.lines and (now := new.mark) and now.same_code(was)):
            continue
        if now.heading == was.heading and now.same_surroundings(was):
            break
        file = FileHasher(hasher, source.text(new.path))
        if file.mark(new.lines).text != was.text:  # It was reformatted, so other lines say nothing.
            break
        if now.heading != was.heading:
            return EvidenceChange.FUNCTION
        lines = feeds.excerpt.text.split("\n") if (feeds := file.feeds(new.lines)) and feeds.excerpt else []
        if {hasher.short_hash(line.strip()) for line in lines} & (now.neighbours() - was.neighbours()):
            return EvidenceChange.FEED
    return EvidenceChange.NONE


def _change_around(old: LocationHashes, new: LocationHashes) -> EvidenceChange:
    same, apart = old.same_surroundings(new), old.wholly_apart(new)
    if old.code and new.code:
        ours, theirs = old.code.statements, new.code.statements
        same_statements = ours.text == theirs.text and ours.same_surroundings(theirs)
        same = old.same_place(new) or same_statements or (same and old.span == new.span)
        apart = apart and ours.wholly_apart(theirs)
    return EvidenceChange.NONE if same else EvidenceChange.MOVED_AWAY if apart else EvidenceChange.NEARBY
