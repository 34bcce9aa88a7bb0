from typing import NamedTuple

from django import template

from findings.evidence.case import FindingCase
from findings.models import Project
from findings.publishing.retest_verdict import last_retest, verdict_words
from findings.publishing.revisions import open_proposals
from findings.vocabulary import Action
from verifier.probes.vocabulary import ProbeVerdict

register = template.Library()

_TONES: dict[ProbeVerdict | None, str] = {ProbeVerdict.CONTROL_HELD: "good", ProbeVerdict.REPRODUCED: "bad"}


class ShownRetest(NamedTuple):
    words: str
    tone: str
    tests: tuple[int, ...]
    is_back: bool


@register.filter
def has_publications(project: Project) -> bool:
    return project.publications.exists()


@register.filter
def retest_of(case: FindingCase) -> ShownRetest | None:
    if not (retest := last_retest(case)):
        return None
    is_back = (
        latest := case.latest(Action.RETEST, Action.GONE, Action.BACK)
    ) is not None and latest.action == Action.BACK
    return ShownRetest(
        verdict_words(retest), "warn" if is_back else _TONES.get(retest.outcome, ""), retest.tests, is_back
    )


@register.filter
def has_proposed_revision(case: FindingCase) -> bool:
    return bool(open_proposals(case))
