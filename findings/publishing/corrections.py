"""Appends a correction or a retraction to a publication."""

from django.contrib.auth.models import User

from findings.evidence.case import FindingCase
from findings.evidence.cvss_rubric import CvssScore
from findings.models import Correction
from findings.projects.public_names import approver_name
from findings.vocabulary import CorrectionKind


def append_correction(
    case: FindingCase, kind: CorrectionKind, text: str, by: User, score: CvssScore | None = None
) -> Correction:
    """To the finding's latest publication. The caller holds the finding's lock, which keeps the numbers in order."""
    publication = case.finding.publications.latest("number")
    return publication.corrections.create(
        number=publication.corrections.count() + 1,
        kind=kind,
        text=text,
        by=by,
        signed=approver_name(by),
        vector=score.vector if score else "",
        severity=score.severity if score else "",
    )
