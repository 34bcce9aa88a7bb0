"""The part of a finding's page that says what it is about: a package, a secret or an endpoint."""

from typing import NamedTuple

from django import template

from findings.access import ProjectAccess
from findings.evidence.case import FindingCase
from findings.queue.threat import Threat, threat_of
from findings.triage.workflow import allows
from findings.vocabulary import Action
from verifier.packages.imports import ImportSearch, import_search
from verifier.probes.drafts import draft_probe
from verifier.report import Endpoint, Package

register = template.Library()


class SubjectPanel(NamedTuple):
    facts: list[tuple[str, str]]
    transcripts: list[tuple[str, str]]
    rests_on: str
    threat: Threat
    imports: ImportSearch | None
    may_revoke: bool
    may_test: bool


@register.simple_tag
def subject_panel(case: FindingCase, access: ProjectAccess) -> SubjectPanel | None:
    details, subject, finding = case.details, case.subject, case.finding
    if not details or not (rests_on := subject.rests_on(details, case.active_exhibits)):
        return None
    has_request = isinstance(details, Endpoint) and draft_probe(details, "") is not None
    return SubjectPanel(
        subject.facts(details),
        subject.transcripts(details),
        rests_on,
        threat_of(finding.project_id, finding.cve),
        import_search(details) if isinstance(details, Package) and access.can_test else None,
        subject.revocable and allows(Action.REVOKE, access.role, finding),
        has_request and allows(Action.ASK, access.role, finding),
    )
