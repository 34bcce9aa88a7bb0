"""Matches findings by quote or message, where the old or the new run had no source."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from verifier.recognition.identity import Identity
from verifier.recognition.pairing import Pairing, PairTest
from verifier.recognition.token_spans import TokenSpan


def match_by_words(pairing: Pairing, same_class: PairTest) -> None:
    if all(i.in_source for side in (pairing.known, pairing.found) for i in side.values()):
        return

    def without_message(i: Identity) -> Hashable | None:
        return (i.rule, i.path, i.quote) if i.quote and not pairing.differs_only_by_message(i) else None

    def reformatted(i: Identity) -> Hashable | None:
        return (i.rule, i.path, _tokens(i)) if _tokens(i) and not pairing.differs_only_by_message(i) else None

    for key in (
        lambda i: (i.rule, i.path, i.message, i.component, i.quote),
        without_message,
        reformatted,
        lambda i: (i.rule, i.path, i.message, i.component),
    ):
        for findings, positions in pairing.groups(key, lambda i: not i.in_source):
            _by_lines(pairing, findings, positions, same_class)
        for findings, positions in pairing.groups(key, lambda i: i.in_source):
            if without_source := [position for position in positions if not pairing.found[position].in_source]:
                _by_lines(pairing, findings, without_source, same_class)


def _by_lines(pairing: Pairing, findings: list[int], positions: list[int], same_class: PairTest) -> None:
    """Among claims with the same words, only the pattern of their lines can say which is which."""
    old, new = _by_line(pairing.known, findings), _by_line(pairing.found, positions)
    for old_line, new_line in _aligned(list(old), list(new)):
        before, after = pairing.known[old[old_line][-1]], pairing.found[new[new_line][0]]
        same_tokens = _tokens(before) and _tokens(before) == _tokens(after)
        other_quote = before.quote and after.quote and before.quote != after.quote and not same_tokens
        unseen_twin = any(i.sink and i.sink.twins > len(old) for i in (before, after))
        if not other_quote and not (unseen_twin and old_line != new_line) and same_class(before, after):
            pairing.pair(old[old_line], new[new_line])


def _tokens(identity: Identity) -> TokenSpan | None:
    return identity.sink.span if identity.sink else None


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
        moved = [
            (old_line, new_line) for old_line, new_line in zip(old, new, strict=True) if new_line - old_line == shift
        ]
        kept = [
            (old_line, new_line) for old_line, new_line in zip(old, new, strict=True) if old_line == new_line and shift
        ]
        if len(moved) + len(kept) == len(old):
            return kept + moved
    return [(line, line) for line in sorted(stayed)]
