"""A stored claim as the value that its report gave, for anchoring it again."""

from findings import models
from verifier.report import Component, Discovery, Exhibit
from verifier.vocabulary import Severity


def as_reported(ref: str, row: models.Discovery, exhibits: tuple[Exhibit, ...] = ()) -> Discovery:
    return Discovery(
        id=ref,
        title=row.title,
        rule=row.rule,
        claim=row.claim,
        severity=Severity(row.severity),
        confidence=row.confidence,
        cwe=tuple(row.cwe),
        cve=row.cve,
        root=row.root,
        component=Component(row.component, row.component_type, row.component_version) if row.component else None,
        preconditions=tuple(row.preconditions),
        exhibits=exhibits,
        suppressed=row.suppressed,
        flags=tuple(row.cautions),
        details=row.typed_details,
    )
