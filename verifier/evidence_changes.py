"""Compares a finding's evidence in two runs, to decide whether an earlier decision still applies."""

from collections.abc import Sequence
from enum import IntEnum

from verifier.exhibit_placement import PlacedExhibit
from verifier.recognition.code_search import places_of
from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.sources import Source


class EvidenceChange(IntEnum):
    """How much the evidence changed, from least to most. Comments and formatting are no change."""

    NONE = 0
    NEARBY = 1  # Code around an exhibit changed.
    RECITED = 2  # The code is the same, but the run cites other parts of it, or could check what was unchecked.
    MOVED_AWAY = 3  # An exhibit's code is the same, but none of the code around it is.
    TEXT = 4  # An exhibit's own code changed.

    @property
    def reopens(self) -> bool:
        return self >= EvidenceChange.MOVED_AWAY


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
    again = [new.mark for new in after if new.mark and mark.same_code(new.mark)]
    # The old exhibit has only a quote. Without source, a different quote is the only sign of a change.
    if not mark.height:
        return EvidenceChange.NONE if again or source or old.status.refused else EvidenceChange.TEXT
    if again := [new for new in again if new.height]:
        return min(_change_around(mark, new) for new in again)
    if source is None or old.path not in source.sizes:
        return EvidenceChange.TEXT
    if source.sha256(old.path) == old.sha256 or not source.searchable(old.path):
        return EvidenceChange.RECITED
    return EvidenceChange.RECITED if places_of(mark, source.text(old.path), hasher) else EvidenceChange.TEXT


def _change_around(old: LocationHashes, new: LocationHashes) -> EvidenceChange:
    same, apart = old.same_surroundings(new), old.wholly_apart(new)
    if old.code and new.code:
        ours, theirs = old.code.statements, new.code.statements
        same_statements = ours.text == theirs.text and ours.same_surroundings(theirs)
        same = old.same_place(new) or same_statements or (same and old.span == new.span)
        apart = apart and ours.wholly_apart(theirs)
    return EvidenceChange.NONE if same else EvidenceChange.MOVED_AWAY if apart else EvidenceChange.NEARBY
