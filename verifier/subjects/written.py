"""A person's or a model's prose about code. It is the same finding only while its text is the same."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Details, Discovery, Writing
from verifier.subjects.code import Code

KIND = "written"


def own_words(discovery: Discovery) -> str:
    """What makes it this report. Spacing is no part of that: programs wrap lines anew."""
    assert isinstance(discovery.details, Writing)
    return "".join(f"{discovery.details.reporter.casefold()}\0{discovery.claim}".split())


class WrittenReport(Code):
    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        identity = super().identify(discovery, exhibits, hasher, directives, trust_fingerprint=False)
        return replace(identity, message=hasher.hash(own_words(discovery)), kind=KIND)

    def match(self, known: Mapping[int, Identity], found: Sequence[Identity], rescan: Rescan) -> dict[int, int]:
        by_text = {identity.message: finding for finding, identity in known.items()}
        return {position: by_text.pop(each.message) for position, each in enumerate(found) if each.message in by_text}

    def judge(
        self, missing: Sequence[MissingFinding], rescan: Rescan, settled: Iterable[Identity]
    ) -> Sequence[AbsenceReason | None]:
        """A batch is no rescan. Only a later source can show that the code is gone."""
        return [None] * len(missing)

    def lacks(self, exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
        """Its prose tells how the code is reached."""
        return [] if any(not exhibit.status.refused for exhibit in exhibits) else ["a place in the source"]

    def masked(self, details: Details, mask: Callable[[str], str]) -> Details:
        assert isinstance(details, Writing)
        return replace(details, origin=mask(details.origin), reporter=mask(details.reporter))

    def search_words(self, details: Details) -> Sequence[str]:
        assert isinstance(details, Writing)
        return details.reporter, details.origin
