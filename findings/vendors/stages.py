"""How far a publication has come with its vendor. The list, the vendor's page and the follow-ups all ask here."""

from datetime import timedelta

from django.db.models import Case, DateField, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from findings.dates import utc_today
from findings.models import Event, Publication
from findings.publishing.publication_queries import RETRACTED
from findings.vocabulary import Action, VendorStage
from verifier.probes.vocabulary import ProbeVerdict

FOLLOW_UP_DAYS = 14

_LAST_RETEST = Event.objects.filter(finding=OuterRef("finding"), action=Action.RETEST, at__gt=OuterRef("at")).order_by(
    "-id"
)
_UNANSWERED = Q(finding__disclosure__acknowledged_on=None)
# A day of sending that was only typed into the disclosure has no follow-up of its own.
_FOLLOW_UP_ON = Coalesce(
    "finding__disclosure__follow_up_on",
    Case(When(_UNANSWERED, then=Cast(F("finding__disclosure__sent_on") + timedelta(FOLLOW_UP_DAYS), DateField()))),
)


def _with_stage(publications: QuerySet[Publication]) -> QuerySet[Publication]:
    """Annotates `stage`, the furthest that applies, and `follow_up_on`."""
    retest = Subquery(_LAST_RETEST.values(outcome=KT("data__outcome"))[:1])
    return publications.annotate(
        retest=Coalesce(retest, Value(""), output_field=TextField()), follow_up_on=_FOLLOW_UP_ON
    ).annotate(
        stage=Case(
            When(RETRACTED, then=Value("")),
            *(When(condition, then=Value(stage.value)) for stage, condition in _conditions().items()),
            default=Value(""),
        )
    )


def stages_of(publications: QuerySet[Publication]) -> dict[int, VendorStage]:
    """By their numbers. A retracted one has none."""
    stages = _with_stage(publications).values_list("number", F("stage"))
    return {number: VendorStage(stage) for number, stage in stages if stage}


def at_stage(publications: QuerySet[Publication], stage: VendorStage) -> QuerySet[Publication]:
    """One can be at two: unacknowledged with a follow-up due, or fixed and retested."""
    return _with_stage(publications).filter(~RETRACTED, _conditions()[stage])


def _conditions() -> dict[VendorStage, Q]:
    recorded = Q(finding__disclosure__fixed_on__isnull=False) | Q(finding__disclosure__fixed_in__gt="")
    fixed = Q(retest=ProbeVerdict.CONTROL_HELD) | (recorded & ~Q(retest=ProbeVerdict.REPRODUCED))
    unsent = Q(finding__disclosure__sent_on=None)
    return {
        VendorStage.FOLLOW_UP_DUE: ~fixed & Q(follow_up_on__lte=utc_today()),
        VendorStage.RETESTED: ~Q(retest=""),
        VendorStage.FIXED: fixed,
        VendorStage.ACKNOWLEDGED: ~fixed & ~_UNANSWERED,
        VendorStage.UNACKNOWLEDGED: ~fixed & ~unsent & _UNANSWERED,
        VendorStage.NOT_SENT: ~fixed & unsent,
    }
