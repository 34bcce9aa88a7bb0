"""Matches findings by their code tokens, where their lines were reformatted or hold other code as well."""

from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from verifier.recognition.identity import Identity
from verifier.recognition.pairing import Pairing, PairTest


def match_in_unchanged_code(pairing: Pairing) -> None:
    """Where only a file's comments and formatting changed, a token's index is as sure as a line number was."""
    for findings, positions in pairing.groups(
        lambda i: (i.rule, i.path, i.message, i.sink.code.file) if i.sink and i.sink.code else None
    ):
        places = [(_tokens(pairing.known[each]), 0, each) for each in findings]
        places += [(_tokens(pairing.found[each]), 1, each) for each in positions]
        for old, new in _overlapping(sorted(places)):
            if len(old) == len(new):
                pairing.pair(old, new)


def _tokens(identity: Identity) -> tuple[int, int]:
    assert identity.sink and identity.sink.code and identity.sink.span
    return identity.sink.code.start, identity.sink.code.start + identity.sink.span.length


def _overlapping(places: list[tuple[tuple[int, int], int, int]]) -> Iterator[tuple[list[int], list[int]]]:
    """For each stretch of overlapping places, its findings and its positions."""
    sides: tuple[list[int], list[int]] = [], []
    reach = places[0][0][1]
    for (start, stop), side, key in places:
        if start >= reach:
            yield sides
            sides = [], []
        sides[side].append(key)
        reach = max(reach, stop)
    yield sides


def as_statements(identity: Identity) -> Identity | None:
    """The identity with the hashes of its statements in place of those of its lines."""
    if not (sink := identity.sink) or not sink.code:
        return None
    return replace(identity, sink=replace(sink.code.statements, span=sink.span, code=sink.code))


def cites_same_part(old: Identity, new: Identity) -> bool:
    """For two that `as_statements` gave. A long statement can hold several findings."""
    assert old.sink and new.sink
    return replace(old.sink, text="").same_code(new.sink)


def match_within_lines(pairing: Pairing, same_class: PairTest) -> None:
    """Matches the same tokens in a statement that changed elsewhere, and a line of which only a part changed."""

    def rewritten(old: Identity, new: Identity) -> bool:
        return bool(old.sink and new.sink and old.sink.text != new.sink.text) and same_class(old, new)

    def shared_statements(old: Identity, new: Identity) -> tuple[int, ...] | None:
        ours, theirs = _parts(old), _parts(new)
        shared = len(ours & theirs)
        mostly = len(ours) + len(theirs) > 2 and 2 * shared >= min(len(ours), len(theirs))
        return (shared, old.message == new.message) if mostly and rewritten(old, new) else None

    pairing.pair_by_location(_unique_span, rewritten)
    pairing.pair_by_location(lambda i: (i.rule, i.path, i.quote) if i.quote and _is_unique(i) else None, rewritten)
    if any(len(_parts(i)) > 1 for side in (pairing.known, pairing.found) for i in side.values()):
        # The same cited statement comes first. What is left may be an edit of it, which reopens the finding.
        pairing.pair_best(lambda i: [(i.rule, i.path, i.statement)] if i.statement else [], shared_statements)
        pairing.pair_best(lambda i: [(i.rule, i.path, part) for part in _parts(i)], shared_statements)


def _is_unique(identity: Identity) -> bool:
    sink = identity.sink
    return bool(sink and sink.height and sink.twins == 1 and (not sink.code or sink.code.statements.twins == 1))


def _unique_span(i: Identity) -> Hashable | None:
    return (i.rule, i.path, i.sink.span) if i.sink and i.sink.span and _is_unique(i) else None


def _parts(identity: Identity) -> set[str]:
    return identity.sink.code.part_hashes() if identity.sink and identity.sink.code else set()
