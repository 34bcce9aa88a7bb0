"""Whether a later answer makes an earlier one's claim again. In doubt it does not, and both are filed."""

from collections.abc import Iterable

from verifier.cwe_families import cwes_related
from verifier.report import Discovery
from verifier.vocabulary import Role


def unrepeated(earlier: Iterable[Discovery], later: Iterable[Discovery]) -> tuple[Discovery, ...]:
    """Each later claim repeats at most one, since equal lines can stand in several places."""
    left = list(earlier)
    for claim in later:
        if repeated := [each for each in left if _repeats(each, claim)]:
            left.remove(min(repeated, key=lambda each: (abs(_line(each) - _line(claim)), each.title != claim.title)))
    return tuple(left)


def _repeats(old: Discovery, new: Discovery) -> bool:
    if old.cwe and new.cwe and not cwes_related(old.cwe, new.cwe):
        return False
    if not (quotes := _sink_quotes(old)):
        return old.title == new.title
    return any(ours in theirs or theirs in ours for ours in quotes for theirs in _sink_quotes(new))


def _sink_quotes(claim: Discovery) -> list[str]:
    sinks = [exhibit for exhibit in claim.exhibits if exhibit.role is Role.SINK] or claim.exhibits
    return [quote for exhibit in sinks if (quote := "".join(exhibit.quote.split()))]


def _line(claim: Discovery) -> int:
    return next((each.lines.start for each in claim.exhibits if each.role is Role.SINK and each.lines), 0)
