"""A page of publications, newest first."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.http import HttpRequest

from findings.masking.purged_text import PurgedText
from findings.models import Correction, Project, Publication
from findings.models.advisories import under_embargo
from findings.publishing.exports.entries import publication_name
from findings.publishing.public_content import PublicDisclosure
from findings.publishing.publication_queries import DISCLOSURE, RETRACTED, SEVERITY, WORDING
from findings.vocabulary import FindingState
from reviewapp.http import whole_number

PAGE_SIZE = 50
_COLUMNS = {
    "title": KeyTextTransform("title", WORDING),
    "component": KeyTextTransform("component", WORDING),
    "named_vendor": KeyTextTransform("vendor", WORDING),
    "severity": SEVERITY,
    "retracted": RETRACTED,
    "corrected": Exists(Correction.objects.filter(publication=OuterRef("pk"))),
}


class PublicationRow(NamedTuple):
    name: str
    number: int
    at: datetime
    title: str
    component: str
    named_vendor: str  # By the advisory.
    severity: str
    retracted: bool
    corrected: bool
    finding: int
    version: int
    state: str
    disclosure: PublicDisclosure

    @property
    def disputed(self) -> bool:
        return self.state == FindingState.DISPUTED and not self.retracted

    @property
    def embargoed(self) -> bool:
        return under_embargo(self.disclosure.embargo_until)


class PublicationPage(NamedTuple):
    rows: list[PublicationRow]
    before: int | None  # Leads to the next page.


def publication_page(
    project: Project, publications: QuerySet[Publication], request: HttpRequest, limit: int = PAGE_SIZE
) -> PublicationPage:
    if before := whole_number(request.GET.get("before")):
        publications = publications.filter(number__lt=before)
    found = publication_rows(project, publications.order_by("-number")[: limit + 1])
    return PublicationPage(found[:limit], found[limit - 1].number if len(found) > limit else None)


def publication_rows(project: Project, publications: QuerySet[Publication]) -> list[PublicationRow]:
    columns = ("number", "at", *_COLUMNS, "finding", "finding__version", "finding__state", "disclosure")
    values = publications.annotate(**_COLUMNS, disclosure=DISCLOSURE).values_list(*columns)
    rows = [
        PublicationRow._make([publication_name(project, each[0]), *each, PublicDisclosure.of(disclosure or {})])
        for *each, disclosure in values
    ]
    return PurgedText(project.pk).as_shown(rows)
