"""A finding as the proposing and ratifying models see it. It comes from the ledger alone, so it needs no source."""

from datetime import date

from findings.db.bulk import digest_of
from findings.evidence.case import FindingCase
from findings.evidence.cvss_rubric import score_of
from findings.models.remediation import Clock, Terms
from findings.remediation.clock_rules import latest_deadline
from findings.remediation.fixed_versions import is_dependency
from verifier.proposals.values import Passage, ProposalSubject
from verifier.text import shorten
from verifier.vocabulary import Severity

_EXHIBITS = 8
_PROSE_CHARACTERS = 6000


def input_digest(case: FindingCase, clock: Clock, kev_due: date | None) -> str:
    """A finding gets at most two rounds of proposals for each digest. Adopting a proposal does not change it."""
    return digest_of([case.evidence, case.discovery.digest, case.finding.vector, clock.started_on, kev_due])


def subject_of(case: FindingCase, clock: Clock, terms: Terms, kev_due: date | None, today: date) -> ProposalSubject:
    finding = case.finding
    return ProposalSubject(
        severity=finding.severity,
        ceiling=score_of(finding.vector).severity if finding.vector else finding.severity,
        vector=finding.vector,
        component=case.discovery.component,
        version=case.discovery.component_version,
        dependency=is_dependency(finding),
        today=today,
        kev_due=kev_due,
        latest={severity: latest_deadline(clock, severity, terms, kev_due)[0] for severity in Severity},
        passages=tuple(passage for passage in _passages(case) if passage.text),
    )


def _passages(case: FindingCase) -> list[Passage]:
    claim, rule, verification = case.discovery, case.discovery.described, case.verification
    words = "\n".join(filter(None, [claim.title, claim.cve, claim.claim, *claim.preconditions]))
    verdict = f"{verification.verdict}: {verification.rationale}" if verification else ""
    shown = [each.exhibit for each in case.exhibits if not each.struck and each.exhibit.text]
    return [
        Passage("claim", "the scanner's claim", shorten(words, _PROSE_CHARACTERS)),
        Passage("rule", "the scanner's rule", shorten(rule.help if rule else "", _PROSE_CHARACTERS)),
        Passage("verdict", "the verifier's verdict", shorten(verdict, _PROSE_CHARACTERS)),
        *(
            Passage(f"E{number}", f"{each.role} {each.path}:{each.lines}", each.text)
            for number, each in enumerate(sorted(shown, key=lambda each: each.role != "sink")[:_EXHIBITS], 1)
        ),
    ]
