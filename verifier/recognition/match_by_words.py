"""Matches by quote or message, for pairs of which at least one has no text from a source to go by."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from verifier.recognition.identity import Identity
from verifier.recognition.pairing import Pairing, PairTest


def match_by_words(pairing: Pairing, same_class: PairTest) -> None:
    if all(i.in_source for side in (pairing.known, pairing.found) for i in side.values()):
        return

    def reworded(i: Identity) -> Hashable | None:
        return (i.rule, i.path, i.quote) if i.quote and not pairing.told_by_message(i) else None

    for key in (
        lambda i: (i.rule, i.path, i.message, i.subject, i.quote),
        reworded,
        lambda i: (i.rule, i.path, i.message, i.subject),
    ):
        for findings, positions in pairing.groups(key, lambda i: not i.in_source):
            _by_lines(pairing, findings, positions, same_class)
        for findings, positions in pairing.groups(key, lambda i: i.in_source):
            if unpinned := [position for position in positions if not pairing.found[position].in_source]:
                _by_lines(pairing, findings, unpinned, same_class)


def _by_lines(pairing: Pairing, findings: list[int], positions: list[int], same_class: PairTest) -> None:
    """Among claims with the same words, only the pattern of their lines can say which is which."""
    old, new = _by_line(pairing.known, findings), _by_line(pairing.found, positions)
    for was, now in _aligned(list(old), list(new)):
        before, after = pairing.known[old[was][-1]], pairing.found[new[now][0]]
        other_quote = before.quote and after.quote and before.quote != after.quote
        unseen_twin = any(i.sink and i.sink.twins > len(old) for i in (before, after))
        if not other_quote and not (unseen_twin and was != now) and same_class(before, after):
            pairing.take(old[was], new[now])


def _by_line(identities: Mapping[int, Identity], chosen: list[int]) -> dict[int, list[int]]:
    by_line = defaultdict(list)
    for each in chosen:
        lines = identities[each].claimed or identities[each].lines
        by_line[lines.start if lines else 0].append(each)
    return dict(sorted(by_line.items()))


def _aligned(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """Both are in order. Pairs those at the end that moved together, and those that stayed."""
    shift, stayed = new[-1] - old[-1], set(old) & set(new)
    if len(new) > len(old) and shift:  # An equal line inserted above takes the number of the one that it pushes down.
        stayed -= {line - shift for line in new}
    elif len(new) == len(old):
        moved = [(was, now) for was, now in zip(old, new, strict=True) if now - was == shift]
        kept = [(was, now) for was, now in zip(old, new, strict=True) if was == now and shift]
        if len(moved) + len(kept) == len(old):
            return kept + moved
    return [(line, line) for line in sorted(stayed)]
