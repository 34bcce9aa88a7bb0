from typing import NamedTuple

from django import template

from findings.evidence.case import FindingCase
from findings.models import Project
from findings.publishing.retest_verdict import last_retest, verdict_words
from findings.publishing.revisions import open_proposals
from verifier.probes.vocabulary import ProbeVerdict

register = template.Library()

_TONES: dict[ProbeVerdict | None, str] = {ProbeVerdict.CONTROL_HELD: "good", ProbeVerdict.REPRODUCED: "bad"}


class ShownRetest(NamedTuple):
    words: str
    tone: str
    tests: tuple[int, ...]


@register.filter
def has_publications(project: Project) -> bool:
    return project.publications.exists()


@register.filter
def retest_of(case: FindingCase) -> ShownRetest | None:
    retest = last_retest(case)
    return ShownRetest(verdict_words(retest), _TONES.get(retest.outcome, ""), retest.tests) if retest else None


@register.filter
def has_proposed_revision(case: FindingCase) -> bool:
    return bool(open_proposals(case))
