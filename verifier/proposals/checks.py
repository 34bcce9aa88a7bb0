"""What code can check of a proposal. A proposal that fails here is never put to the second model."""

import re
from collections.abc import Iterator

from verifier.proposals.values import ProposalSubject, ProposalVerdict, ProposedFix
from verifier.proposals.vocabulary import ProposalRejectionReason


def check_proposal(subject: ProposalSubject, proposed: ProposedFix) -> ProposalVerdict | None:
    faults = [*_severity(subject, proposed), *_deadline(subject, proposed), *_fix(subject, proposed)]
    if not faults:
        return None
    reasons = tuple(dict.fromkeys(reason for reason, _ in faults))
    return ProposalVerdict(reasons=reasons, rationale=" ".join(words for _, words in faults), by_code=True)


def _severity(subject: ProposalSubject, proposed: ProposedFix) -> Iterator[tuple[ProposalRejectionReason, str]]:
    if proposed.severity.rank > subject.ceiling.rank:
        limit = "its CVSS score" if subject.vector else "its severity, with no CVSS score to bear out more"
        yield (
            ProposalRejectionReason.SEVERITY_BEYOND_EVIDENCE,
            f"{proposed.severity.label} is above {subject.ceiling}, {limit}.",
        )
    if not proposed.citations:
        yield ProposalRejectionReason.OTHER, "It cites no evidence."
    elif not all(citation.found for citation in proposed.citations):
        yield ProposalRejectionReason.OTHER, "It quotes words that the evidence does not hold."


def _deadline(subject: ProposalSubject, proposed: ProposedFix) -> Iterator[tuple[ProposalRejectionReason, str]]:
    due, latest = proposed.due_on, subject.latest[proposed.severity]
    if subject.kev_due and (due is None or due > subject.kev_due):
        yield ProposalRejectionReason.DEADLINE_AGAINST_KEV, f"CISA's due date is {subject.kev_due}."
    elif latest and (due is None or due > latest):
        yield ProposalRejectionReason.OTHER, f"The project's deadline for {proposed.severity} is {latest}."
    elif due and due < subject.today and due != latest:
        yield ProposalRejectionReason.OTHER, f"The deadline {due} has already passed."


def _fix(subject: ProposalSubject, proposed: ProposedFix) -> Iterator[tuple[ProposalRejectionReason, str]]:
    if not proposed.fix:
        yield ProposalRejectionReason.OTHER, "It names no fix."
    if not subject.dependency:
        return
    version = _bare_version(proposed.fix_version)
    if not any(character.isdigit() for character in version):
        yield ProposalRejectionReason.NO_FIX_VERSION, "A dependency's fix names a version."
    elif version == _bare_version(subject.version):
        yield ProposalRejectionReason.NO_FIX_VERSION, f"Version {version} is the one that has the flaw."
    elif not any(re.search(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)", each.text) for each in subject.passages):
        yield ProposalRejectionReason.NO_FIX_VERSION, f"Nothing in the evidence names version {version}."


def _bare_version(version: str) -> str:
    return version.lstrip("vV>=^~ ")
