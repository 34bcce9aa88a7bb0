"""Decides which of a run's discoveries are findings already known.

A wrong match puts a person's decision on other code, and a missed one only asks them again. So each tier, from the
surest down, takes a pair only if nothing else fits as well, and a tie matches nothing.
"""

import posixpath
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence

from verifier import limits
from verifier.cwe_families import cwes_related
from verifier.recognition.identical_line_matching import Lookalikes
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import NEIGHBOURS, LocationHashes
from verifier.recognition.match_by_tokens import (
    as_statements,
    cites_same_part,
    match_in_unchanged_code,
    match_within_lines,
)
from verifier.recognition.match_by_words import match_by_words
from verifier.recognition.pairing import IdentityKey, Pairing, PairTest


def match_findings(
    known: Mapping[int, Identity],
    found: Sequence[Identity],
    *,
    paths: Collection[str] | None,
    rewords: bool,
    left: Callable[[Sequence[Identity]], Iterable[Identity]] | None = None,
) -> dict[int, int]:
    """Finding ids by position in `found`; a higher id is a newer finding.

    `paths` are the new source's files, and `rewords` is true of models. With `left` (`Rescan.left`) a finding also
    follows code that moved out of a file that still exists.
    """
    pairing, lookalikes = Pairing(known, found), Lookalikes(known.values(), found)

    def same_class(old: Identity, new: Identity) -> bool:
        return _same_class(old, new) if rewords or not old.rule else old.rule == new.rule

    def same_statement_part(old: Identity, new: Identity) -> bool:
        return same_class(old, new) and cites_same_part(old, new)

    for findings, positions in pairing.groups(_exact_key):
        pairing.pair(findings, positions)
    match_in_unchanged_code(pairing)
    with pairing.viewed(as_statements) as by_code:
        _within_file(by_code, Lookalikes(*by_code.sides), lambda i: (i.rule, i.path), same_statement_part)
    _within_file(pairing, lookalikes, lambda i: (i.rule, i.path), same_class)
    _by_fingerprint(pairing, lookalikes)
    match_by_words(pairing, same_class)
    if rewords:
        pairing.pair_best(_sink_keys, _overlap)
        _within_file(pairing, lookalikes, lambda i: i.path, same_class)
    if paths is not None:
        _across_files(pairing, paths, left, same_class, rewords)
        with pairing.viewed(as_statements) as by_code:
            _across_files(by_code, paths, None, same_statement_part, rewords)
    match_within_lines(pairing, same_class)
    pairing.pair_by_location(
        _source_key(lambda i, m: (i.rule, i.path, m.heading, m.before, m.after) if m.before and m.after else None),
        # Different text at the same location. The change reopens the finding, and shows the difference.
        lambda old, new: _sink(old).text != _sink(new).text and old.sha256 != new.sha256 and same_class(old, new),
    )
    if paths is not None and any(each.path not in paths for each in pairing.known.values()):
        pairing.pair_by_location(
            _source_key(lambda i, m: (i.rule, m.heading, m.before, m.after) if m.before and m.after else None),
            # The same, in a file that was renamed too.
            lambda old, new: _sink(old).text != _sink(new).text and same_class(old, new),
            among=lambda identity: identity.path not in paths,
        )
    if left:
        _within_block(pairing, left, same_class)
    return pairing.matches


def _within_block(
    pairing: Pairing, left: Callable[[Sequence[Identity]], Iterable[Identity]], same_class: PairTest
) -> None:
    """A sink has left its block, and its rule reports one new one there. That is no fix, so it reopens the finding."""
    pairing.pair_by_location(
        _source_key(lambda i, m: (i.rule, i.path, m.heading) if i.rule and m.heading else None),
        lambda old, new: _sink(old).text != _sink(new).text and same_class(old, new) and any(left([old])),
    )


def _sink(identity: Identity) -> LocationHashes:
    assert identity.sink
    return identity.sink


def _source_key(key: Callable[[Identity, LocationHashes], Hashable | None]) -> IdentityKey:
    return lambda i: key(i, i.sink) if i.sink and i.sink.height else None


def _exact_key(i: Identity) -> Hashable | None:
    """Without a file's hash, the same line number proves nothing. With it, the text adds nothing."""
    certain, text = i.sha256 or not i.lines, i.sink and (i.in_source or i.sink.text)
    return (i.rule, i.path, i.message, text, i.lines, i.sha256, i.component) if certain else None


def _same_class(old: Identity, new: Identity) -> bool:
    return cwes_related(old.cwe, new.cwe) if old.cwe and new.cwe else old.rule == new.rule


def _within_file(pairing: Pairing, lookalikes: Lookalikes, file: IdentityKey, same_class: PairTest) -> None:
    """Matches the same text in the same file. Repeated text is told apart by its surroundings."""

    def tier(key: Callable[[LocationHashes], Hashable | None], allow: PairTest = lambda old, new: True) -> None:
        pairing.pair_by_location(
            _source_key(lambda i, m: None if (value := key(m)) is None else (file(i), m.text, value)),
            lambda old, new: old.sha256 != new.sha256 and same_class(old, new) and allow(old, new),
        )

    def mostly_alike(old: Identity, new: Identity) -> bool:
        ours, theirs = _sink(old), _sink(new)
        one_side = ours.before == theirs.before or ours.after == theirs.after
        return one_side and ours.shared_neighbours(theirs) > NEIGHBOURS and lookalikes.has_none(old, new)

    if not any(pairing.groups(_source_key(lambda i, m: (file(i), m.text)))):
        return
    if not {i.sha256 for i in pairing.known.values()}.isdisjoint(i.sha256 for i in pairing.found.values()):
        pairing.pair_by_location(_source_key(lambda i, m: (file(i), m.text, i.sha256, i.lines)), same_class)
    tier(lambda m: () if m.twins == 1 else None)
    tier(lambda m: (m.heading, m.siblings, m.order, m.before, m.after))
    tier(lambda m: (m.heading, m.before, m.after), lookalikes.count_unchanged)
    tier(lambda m: (m.twins, m.wide), lookalikes.count_unchanged)
    tier(lambda m: m.heading if m.heading and m.siblings == 1 else None)
    tier(lambda m: (m.heading, m.siblings, m.order), mostly_alike)
    tier(lambda m: (m.twins, m.before, m.after), lookalikes.count_unchanged)


def _by_fingerprint(pairing: Pairing, lookalikes: Lookalikes) -> None:
    """Matches by the tool's fingerprint. Tools often just number equal lines, so it is not trusted for those."""
    for findings, positions in pairing.groups(lambda i: (i.rule, i.path, i.fingerprint) if i.fingerprint else None):
        old, new = pairing.known[findings[-1]], pairing.found[positions[0]]
        twins = any(i.sink and i.sink.twins > 1 for i in (old, new))
        if not (twins if old.in_source and new.in_source else lookalikes.quote_count_grew(new)):
            pairing.pair(findings, positions[:1])


def _sink_keys(i: Identity) -> list[Hashable]:
    """Keys that two overlapping sinks share: a line number in one version of the file, a unique line, or the quote."""
    keys: list[Hashable] = [(i.path, i.quote)] if i.quote else []
    if i.sink and i.in_source and i.lines:
        keys += [(i.path, i.sha256, i.lines.start + row) for row in range(min(i.sink.height, limits.QUOTE_LINES))]
        keys += [(i.path, landmark) for landmark in i.sink.unique_line_hashes()]
    return keys


def _overlap(old: Identity, new: Identity) -> tuple[int, ...] | None:
    if not (old.in_source and new.in_source):
        overlaps = all(not i.sink or i.sink.twins == 1 for i in (old, new))
    elif old.sha256 == new.sha256:
        overlaps = bool(old.lines and new.lines and old.lines.overlaps(new.lines))
    else:
        overlaps = not _sink(old).unique_line_hashes().isdisjoint(_sink(new).unique_line_hashes())
    if not overlaps or not _same_class(old, new):
        return None
    return not set(old.cwe).isdisjoint(new.cwe), _sink(old).text == _sink(new).text, old.rule == new.rule


def _across_files(
    pairing: Pairing,
    paths: Collection[str],
    left: Callable[[Sequence[Identity]], Iterable[Identity]] | None,
    same_class: PairTest,
    rewords: bool,
) -> None:
    """Matches code in a renamed file, or that moved to another file. A copy does not match."""
    texts = {_sink(i).text for i in pairing.found.values() if i.in_source}
    sought = [i for i in pairing.known.values() if i.in_source and _sink(i).text in texts]
    moved_out = {id(i) for i in sought if i.path not in paths}
    moved_out.update(map(id, left([i for i in sought if i.path in paths]) if left else ()))

    def tier(
        key: Callable[[Identity, LocationHashes], Hashable | None], allow: PairTest = lambda old, new: True
    ) -> None:
        pairing.pair_by_location(
            _source_key(lambda i, m: None if (value := key(i, m)) is None else (rewords or i.rule, m.text, value)),
            lambda old, new: same_class(old, new) and allow(old, new),
            among=lambda identity: id(identity) in moved_out,
        )

    def alike(old: Identity, new: Identity) -> bool:
        ours, theirs = _sink(old), _sink(new)
        return ours.shared_neighbours(theirs) + 2 * (bool(ours.heading) and ours.heading == theirs.heading) > NEIGHBOURS

    if moved_out:
        tier(lambda i, m: (i.sha256, i.lines, posixpath.basename(i.path)))
        tier(lambda i, m: (i.sha256, i.lines))
        tier(lambda i, m: (m.heading, m.siblings, m.order, m.before, m.after))
        tier(lambda i, m: () if m.twins == 1 else None, alike)
