"""What packages, secrets and endpoints share: they are known by names, and not by the lines that they stand on."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity
from verifier.report import Discovery
from verifier.subjects.base import NoEvidence, Subject
from verifier.vocabulary import RunStatus

ADOPTED = 0  # The version of an identity that was worked out from a claim which was stored as code.

Judge = Callable[[MissingFinding], AbsenceReason]


class NamedSubject(Subject):
    """An identity's `keys` are its names. Its `fingerprint` is a weaker name, for one whose keys cannot be known."""

    rests_on_lines = False
    keys_repeat: ClassVar[bool] = False  # Two findings of one run can share a key, so a key alone settles no tie.

    def match(self, known: Mapping[int, Identity], found: Sequence[Identity], rescan: Rescan) -> dict[int, int]:
        waiting, left, matches = dict(sorted(known.items())), dict(enumerate(found)), dict[int, int]()

        def tier(names: Callable[[Identity], Iterable[Hashable]], *, weak: bool = False, alone: bool = False) -> None:
            findings, positions = _by_name(waiting, names), _by_name(left if waiting else {}, names)
            for name, places in positions.items():
                if name not in findings or (alone and len(findings[name]) + len(places) > 2):
                    continue
                candidates = (each for each in findings[name] if each in waiting)
                for position in filter(left.__contains__, places):
                    if (finding := next(candidates, None)) is None:
                        break
                    old, new = waiting[finding], left[position]
                    if not weak or ((_lacks_keys(old) or _lacks_keys(new)) and self.may_be_one(old, new)):
                        matches[position] = finding
                        del waiting[finding], left[position]

        tier(lambda i: [(i.keys[0], i.fingerprint, i.message)] if i.keys else ())
        tier(lambda i: [(key, i.fingerprint) for key in i.keys], alone=self.keys_repeat)
        tier(lambda i: i.keys, alone=self.keys_repeat)
        tier(lambda i: [(i.fingerprint, i.message)], weak=True)
        tier(lambda i: [i.fingerprint], weak=True, alone=self.keys_repeat)
        # A stored claim can lack a part of that name, as gitleaks 7's lacks its commit.
        waiting = {finding: each for finding, each in waiting.items() if each.version == ADOPTED}
        tier(lambda i: [(i.rule, i.path, i.lines, i.message)] if i.lines else (), alone=True)
        return matches

    def may_be_one(self, old: Identity, new: Identity) -> bool:
        """For two that share only their weaker name."""
        return True

    def judge(
        self, missing: Sequence[MissingFinding], rescan: Rescan, settled: Iterable[Identity]
    ) -> Sequence[AbsenceReason | None]:
        if (status := rescan.run.status) is not RunStatus.COMPLETED:
            return [AbsenceReason.RUN_FAILED if status is RunStatus.FAILED else AbsenceReason.RUN_PARTIAL] * len(
                missing
            )
        own = [each for each in rescan.reported if each.kind == self.name]
        keys, weak = {key for each in own for key in each.keys}, {each.fingerprint for each in own}
        judge = self.judge_after(rescan, own)

        def refiled(old: Identity) -> bool:
            return not keys.isdisjoint(old.keys) or (_lacks_keys(old) and old.fingerprint in weak)

        return [AbsenceReason.REFILED if refiled(each.identity) else judge(each) for each in missing]

    @abstractmethod
    def judge_after(self, rescan: Rescan, reported: Sequence[Identity]) -> Judge:
        """For a completed run, which reports these of this subject."""

    def without_evidence(self, exhibits: Sequence[PlacedExhibit], *, was_read: bool) -> NoEvidence | None:
        """The tool's word is enough. The advisory says where it is all there is."""
        return None

    def lacks(self, exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
        return []


def _lacks_keys(identity: Identity) -> bool:
    return identity.version == ADOPTED or not identity.keys


def _by_name(
    identities: Mapping[int, Identity], names: Callable[[Identity], Iterable[Hashable]]
) -> dict[Hashable, list[int]]:
    index: dict[Hashable, list[int]] = {}
    for key, identity in identities.items():
        for name in names(identity):
            index.setdefault(name, []).append(key)
    return index


def join_repeats(
    discoveries: Iterable[Discovery],
    names: Callable[[Discovery], Iterable[Hashable]],
    join: Callable[[Discovery, Discovery], Discovery],
) -> list[Discovery]:
    """One for all that share a name, with the first's id and the worst severity."""
    kept: list[Discovery] = []
    places: dict[Hashable, int] = {}
    for each in discoveries:
        own = list(names(each))
        place = next((places[name] for name in own if name in places), len(kept))
        if place == len(kept):
            kept.append(each)
        else:
            first = kept[place]
            worst = max(first.severity, each.severity, key=lambda severity: severity.rank)
            suppressed = first.suppressed and each.suppressed
            kept[place] = replace(join(first, each), id=first.id, severity=worst, suppressed=suppressed)
        for name in own:
            places.setdefault(name, place)
    return kept


def united(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for listed in lists for each in listed if each))


def filled(*pairs: tuple[str, str]) -> list[tuple[str, str]]:
    return [pair for pair in pairs if pair[1]]
