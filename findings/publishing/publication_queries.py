"""Publications, for members and for the public."""

from django.db.models import DateTimeField, Exists, F, Func, OuterRef, QuerySet, Subquery, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, Greatest

from findings.errors import NotFound
from findings.models import Correction, Project, Publication, Run, Sightings
from findings.models.advisories import not_under_embargo
from findings.vocabulary import REPORTED, CorrectionKind

_CORRECTIONS = Correction.objects.filter(publication=OuterRef("pk")).order_by("-number")
RETRACTED = Exists(_CORRECTIONS.filter(kind=CorrectionKind.RETRACTION))
SEVERITY = Coalesce(
    Subquery(_CORRECTIONS.exclude(severity="").values("severity")[:1]),
    KT("content__severity"),
    output_field=TextField(),
)
# When its readers last had something new: a correction, or the end of its embargo.
CHANGED = Greatest(
    "at", Subquery(_CORRECTIONS.values("at")[:1]), Cast("finding__disclosure__embargo_until", DateTimeField())
)


def public_project(slug: str) -> Project:
    """A closed project looks like none."""
    if (project := Project.objects.filter(slug=slug, is_public=True).first()) is None:
        raise NotFound
    return project


def unembargoed(project: Project) -> QuerySet[Publication]:
    """All that the public may see of an open project. Every public route starts here."""
    return project.publications.filter(not_under_embargo("finding__disclosure__embargo_until"))


def produced_by(run: Run, *, whole_version: bool) -> QuerySet[Publication]:
    """The unretracted publications of the findings that this run reported, or any run of its tool's version."""
    runs = Run.objects.filter(project=run.project_id, tool=run.tool, tool_version=run.tool_version)
    lists = Sightings.objects.filter(run__in=runs if whole_version else runs.filter(pk=run.pk), change__in=REPORTED)
    reported = lists.annotate(finding=Func(F("findings"), function="unnest")).values("finding")
    return Publication.objects.filter(~RETRACTED, project=run.project_id, finding__in=reported)
