"""What code can check of a proposal. A proposal that fails here is never put to the second model."""

import re
from collections.abc import Iterator

from verifier.proposals.values import Judged, Proposed, Subject
from verifier.proposals.vocabulary import Reason


def check(subject: Subject, proposed: Proposed) -> Judged | None:
    faults = [*_severity(subject, proposed), *_deadline(subject, proposed), *_fix(subject, proposed)]
    if not faults:
        return None
    reasons = tuple(dict.fromkeys(reason for reason, _ in faults))
    return Judged(reasons=reasons, rationale=" ".join(words for _, words in faults), by_code=True)


def _severity(subject: Subject, proposed: Proposed) -> Iterator[tuple[Reason, str]]:
    if proposed.severity.rank > subject.ceiling.rank:
        limit = "its CVSS score" if subject.vector else "its severity, with no CVSS score to bear out more"
        yield Reason.SEVERITY_BEYOND_EVIDENCE, f"{proposed.severity.label} is above {subject.ceiling}, {limit}."
    if not proposed.citations:
        yield Reason.OTHER, "It cites no evidence."
    elif not all(citation.found for citation in proposed.citations):
        yield Reason.OTHER, "It quotes words that the evidence does not hold."


def _deadline(subject: Subject, proposed: Proposed) -> Iterator[tuple[Reason, str]]:
    due, latest = proposed.due_on, subject.latest[proposed.severity]
    if subject.kev_due and (due is None or due > subject.kev_due):
        yield Reason.DEADLINE_AGAINST_KEV, f"CISA's due date is {subject.kev_due}."
    elif latest and (due is None or due > latest):
        yield Reason.OTHER, f"The project's deadline for {proposed.severity} is {latest}."
    elif due and due < subject.today and due != latest:
        yield Reason.OTHER, f"The deadline {due} has already passed."


def _fix(subject: Subject, proposed: Proposed) -> Iterator[tuple[Reason, str]]:
    if not proposed.fix:
        yield Reason.OTHER, "It names no fix."
    if not subject.dependency:
        return
    version = _bare(proposed.fix_version)
    if not any(character.isdigit() for character in version):
        yield Reason.NO_FIX_VERSION, "A dependency's fix names a version."
    elif version == _bare(subject.version):
        yield Reason.NO_FIX_VERSION, f"Version {version} is the one that has the flaw."
    elif not any(re.search(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)", each.text) for each in subject.passages):
        yield Reason.NO_FIX_VERSION, f"Nothing in the evidence names version {version}."


def _bare(version: str) -> str:
    return version.lstrip("vV>=^~ ")
