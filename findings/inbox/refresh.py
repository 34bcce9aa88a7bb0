"""Keeps the stored turns as the rules give them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, starmap

from django.contrib.auth.models import User
from django.db.models import Q

from findings.inbox.mail import mail_new_turns
from findings.inbox.rules import turns_due
from findings.inbox.work import Due, Work, load_work
from findings.models import Event, Membership, Project, Unknown
from findings.models.turns import Dismissal, Turn
from findings.vocabulary import MemberRole, TurnKind

COMPARED = ("kind", "finding_id", "unknown_id", "user_id", "role", "pooled", "excluded", "dismissible")
_BATCH = 2000
_NEED_A_SECOND_PERSON = (TurnKind.APPROVE, TurnKind.NO_APPROVER, TurnKind.REVISION, TurnKind.DISPUTE)


def refresh_turns(finding_ids: Collection[int], unknown_ids: Collection[int], *, quietly: bool = False) -> None:
    """The ledger calls this for all that an action or a run has changed."""
    begun: list[Turn] = []
    for stored, expected in compared_turns(finding_ids, unknown_ids):
        same = {key for key, turn in expected.items() if key in stored and values_of(stored[key]) == values_of(turn)}
        if ended := [turn.pk for key, turn in stored.items() if key not in same]:
            Turn.objects.filter(pk__in=ended).delete()
        fresh = [turn for key, turn in expected.items() if key not in same]
        begun += Turn.objects.bulk_create(fresh, ignore_conflicts=True)
    if begun and not quietly:
        mail_new_turns(begun)


def refresh_for_people(project: Project, person: User | None) -> None:
    """After a change of role, or of the rule of the second person."""
    turns = project.turns.filter(Q(kind__in=_NEED_A_SECOND_PERSON) | (Q(user=person) if person else Q()))
    rows = list(turns.values_list("finding", "unknown"))
    refresh_turns({finding for finding, _ in rows if finding}, {unknown for _, unknown in rows if unknown})


def rebuild_turns(project: Project) -> None:
    refresh_turns(*all_work(project), quietly=True)


def all_work(project: Project) -> tuple[set[int], set[int]]:
    """The ids of the findings and of the unknowns that can have a turn, or have one."""
    acted_on = Event.objects.filter(finding__project=project).values_list("finding", flat=True).distinct()
    unknowns = dict(Unknown.objects.filter(project=project).values_list("pk", "finding"))
    findings = {*acted_on, *unknowns.values(), *project.turns.values_list("finding", flat=True)}
    return {each for each in findings if each}, {pk for pk, finding in unknowns.items() if not finding}


def compared_turns(
    finding_ids: Iterable[int], unknown_ids: Iterable[int]
) -> Iterator[tuple[dict[str, Turn], dict[str, Turn]]]:
    """For each batch: the turns that are stored and those that are due, by key."""
    findings, unknowns = iter(sorted(finding_ids)), iter(sorted(unknown_ids))
    while any(batch := (list(islice(findings, _BATCH)), list(islice(unknowns, _BATCH)))):
        work = load_work(*batch)
        of_findings = Q(finding__in=[case.finding.pk for each in work for case in each.group])
        of_unknowns = Q(unknown__in=[question.unknown.pk for each in work for question in each.questions])
        yield {turn.key: turn for turn in Turn.objects.filter(of_findings | of_unknowns)}, _expected(work)


def values_of(turn: Turn) -> tuple[object, ...]:
    return tuple(getattr(turn, name) for name in COMPARED)


def _expected(work: list[Work]) -> dict[str, Turn]:
    if not (listed := [(each, due) for each in work for due in turns_due(each)]):
        return {}
    people = _People({each.project_id for each, _ in listed})
    turns = {turn.key: turn for turn in starmap(people.turn, listed)}
    news = [key for key, turn in turns.items() if turn.dismissible]
    for key in Dismissal.objects.filter(key__in=news).values_list("key", flat=True):
        del turns[key]
    return turns


class _People:
    """Who can act in these projects. An administrator can everywhere, but does not count as a second person."""

    def __init__(self, project_ids: Collection[int]) -> None:
        self._roles = defaultdict[int, dict[int, MemberRole]](dict)
        self._administrators: set[int] | None = None
        members = Membership.objects.filter(project__in=project_ids, user__is_active=True)
        for project_id, user_id, role in members.values_list("project", "user", "role"):
            self._roles[project_id][user_id] = MemberRole(role)

    def turn(self, work: Work, due: Due) -> Turn:
        able = {pk for pk, role in self._roles[work.project_id].items() if role.covers(due.role)}
        pooled = due.user_id is None or not (due.user_id in able or self._is_administrator(due.user_id))
        if pooled and due.kind in _NEED_A_SECOND_PERSON and not able.difference(due.excluded):
            kind = TurnKind.NO_APPROVER if due.kind is TurnKind.APPROVE else due.kind
            due = due._replace(kind=kind, role=MemberRole.OWNER, excluded=())
        elif pooled and due.kind is not TurnKind.MENTION and not due.role.covers(MemberRole.REVIEWER):
            due = due._replace(role=MemberRole.REVIEWER)
        cause = due.cause
        return Turn(
            project_id=work.project_id,
            key=f"{due.kind}:{cause._meta.model_name}:{cause.pk}:{due.user_id or ''}",
            kind=due.kind,
            finding_id=work.case.finding.pk if work.case else None,
            unknown_id=due.unknown_id,
            user_id=due.user_id,
            role=due.role,
            pooled=pooled and due.kind is not TurnKind.MENTION,
            excluded=sorted(due.excluded),
            dismissible=due.dismissible,
            by_id=cause.raised_by_id if isinstance(cause, Unknown) else cause.by_id,
            at=cause.created_at if isinstance(cause, Unknown) else cause.at,
        )

    def _is_administrator(self, user_id: int) -> bool:
        if self._administrators is None:
            administrators = User.objects.filter(is_superuser=True, is_active=True)
            self._administrators = set(administrators.values_list("pk", flat=True))
        return user_id in self._administrators
