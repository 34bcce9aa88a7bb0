"""Findings with their exhibits' text, read in batches."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from findings.access import with_case_relations
from findings.evidence.case import FindingCase
from findings.evidence.exhibits import FindingExhibit, load_excerpts, with_excerpts
from findings.models import Finding
from verifier.json_output import exhibit_json

_BATCH = 500


class FindingRecord(NamedTuple):
    case: FindingCase
    exhibits: list[FindingExhibit]  # In the report's order, with their excerpts.


def records(findings: QuerySet[Finding]) -> Iterator[FindingRecord]:
    """Of one project, by id."""
    last = 0
    while batch := list(with_case_relations(findings).filter(pk__gt=last).order_by("id")[:_BATCH]):
        yield from records_of(batch)
        last = batch[-1].pk


def records_of(batch: list[Finding]) -> Iterator[FindingRecord]:
    """`batch` comes from `with_case_relations`, and is of one project."""
    cases = [(case := FindingCase(finding), case.stored_exhibits) for finding in batch]
    excerpts = (
        load_excerpts(batch[0].project_id, [each.exhibit for _, cited in cases for each in cited]) if batch else {}
    )
    for case, cited in cases:
        filled = with_excerpts([each.exhibit for each in cited], excerpts)
        yield FindingRecord(
            case, [FindingExhibit(c.key, e, c.struck, c.supplied) for c, e in zip(cited, filled, strict=True)]
        )


def finding_json(record: FindingRecord) -> dict[str, object]:
    """Fields are added, never renamed or removed."""
    case = record.case
    finding, discovery, verification = case.finding, case.discovery, case.verification
    return {
        "id": finding.pk,
        "tool": finding.tool,
        "scope": finding.scope,
        "rule": discovery.rule,
        "title": discovery.title,
        "claim": discovery.claim,
        "cwe": discovery.cwe,
        "cve": discovery.cve or None,
        "component": discovery.component or None,
        "severity": finding.severity,
        "claimed_severity": discovery.severity,
        "recommended_severity": (verification.severity or None) if verification else None,
        "vector": finding.vector or None,
        "verdict": verification.verdict if verification else None,
        "independence": verification.independence if verification else None,
        "suppressed": discovery.suppressed,
        "state": finding.state,
        "flag": finding.flag or None,
        "presence": finding.presence,
        "presence_reason": case.track.absence_sentence or None,
        "branch": finding.branch or None,
        "merged_into": finding.merged_into_id,
        "version": finding.version,
        "exhibits": [finding_exhibit_json(each) for each in record.exhibits],
    }


def finding_exhibit_json(cited: FindingExhibit) -> dict[str, object]:
    return exhibit_json(cited.exhibit) | {"struck": cited.struck, "analyst_supplied": cited.supplied}
