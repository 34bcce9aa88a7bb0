"""Which publications may need a correction, and why."""

from django.db.models import DateField, Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce

from findings.models import Event, Finding, Project, Publication
from findings.models.advisories import Disclosure
from findings.publishing.publication_queries import DISCLOSURE, RETRACTED
from findings.vocabulary import Action, FindingState

_STILL_RECORDED = Disclosure.objects.filter(
    finding=OuterRef("finding"), fixed_on=OuterRef("fixed_on"), fixed_in=OuterRef("fixed_in")
)
_TAKEN_BACK = Event.objects.filter(finding=OuterRef("finding"), action=Action.DISCLOSURE, data__fixed_on="")
# Not a stored flag: a correction clears those, while the page and the exports say "fixed" until an amendment.
_WITH_FIX_TAKEN_BACK = Publication.objects.annotate(
    fixed_on=Cast(KeyTextTransform("fixed_on", DISCLOSURE), DateField()),
    fixed_in=Coalesce(KeyTextTransform("fixed_in", DISCLOSURE), Value(""), output_field=TextField()),
).filter(~RETRACTED, Exists(_TAKEN_BACK), ~Exists(_STILL_RECORDED), fixed_on__isnull=False)


def fixes_taken_back(project: Project) -> set[int]:
    """The findings whose publication still gives a fix that was taken back."""
    return set(_WITH_FIX_TAKEN_BACK.filter(project=project).values_list("finding", flat=True))


def may_need_correction(project: Project, taken_back: set[int]) -> QuerySet[Finding]:
    return project.findings.filter(~Q(flag="") | Q(pk__in=taken_back), state=FindingState.PUBLISHED)


def why_second_look(finding: Finding) -> list[str]:
    if finding.state != FindingState.PUBLISHED:
        return []
    return reasons(finding.flag, taken_back=_WITH_FIX_TAKEN_BACK.filter(finding=finding).exists())


def reasons(flag: str, *, taken_back: bool) -> list[str]:
    return [each for each in (flag.replace("_", " "), "fix taken back" if taken_back else "") if each]
