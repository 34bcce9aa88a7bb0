"""A tool's claim about lines of code. It is known by its sink, and is gone when that code is."""

from collections.abc import Iterable, Mapping, Sequence

from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity, identify
from verifier.recognition.line_hashes import KeyedHasher
from verifier.recognition.matching import match_findings
from verifier.report import Discovery
from verifier.subjects.base import NoEvidence, Subject
from verifier.vocabulary import Role, Status, SubjectName


class Code(Subject):
    name = SubjectName.CODE

    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        return identify(discovery, exhibits, hasher, directives, trust_fingerprint=trust_fingerprint)

    def match(self, known: Mapping[int, Identity], found: Sequence[Identity], rescan: Rescan) -> dict[int, int]:
        paths = rescan.source.sizes if rescan.source else None
        return match_findings(known, found, paths=paths, rewords=rescan.run.tool.is_model, left=rescan.left)

    def judge(
        self, missing: Sequence[MissingFinding], rescan: Rescan, settled: Iterable[Identity]
    ) -> Sequence[AbsenceReason | None]:
        return rescan.judge(missing, settled)

    def without_evidence(self, exhibits: Sequence[PlacedExhibit], *, was_read: bool) -> NoEvidence | None:
        statuses = {exhibit.status for exhibit in exhibits if exhibit.role is Role.SINK}
        if Status.ANCHORED in statuses or (was_read and any(status.found for status in statuses)):
            return None
        remedy = "Promote this one finding with its lines in view; a bulk promotion does not count."
        if Status.EDITED in statuses:
            return NoEvidence("The report edited the code that it quotes, so it is not evidence yet.", remedy)
        if Status.LOCATED in statuses:
            return NoEvidence("The tool gave its sink's lines and no quote, so they are not evidence yet.", remedy)
        if Status.NO_SOURCE in statuses:
            return NoEvidence("Its sink was never checked against source.", "Give its run the source.")
        return NoEvidence("No sink counts as evidence.", "Pick the sink's lines in the source as a new citation.")

    def lacks(self, exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
        usable = [exhibit for exhibit in exhibits if not exhibit.status.refused]
        roles = {exhibit.role for exhibit in usable}
        missing = []
        if not roles & {Role.ENTRYPOINT, Role.REGISTRATION}:
            missing.append("an entrypoint or registration")
        if Role.SINK not in roles:
            missing.append("a sink")
        if root and all(exhibit.path != root for exhibit in usable):
            missing.append(f"a place in {root}, the file under review")
        return missing
