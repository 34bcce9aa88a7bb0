"""Everything known about one unknown, for one person. Each part is read once, when it is first asked for."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils.functional import cached_property

from findings.access import LARGEST_ID, ProjectAccess, authorize, role_subquery, with_case_relations
from findings.errors import NotFound
from findings.evidence.case import FindingCase
from findings.evidence.merged_groups import of_head
from findings.ledger.answer_data import AnswerData
from findings.ledger.undone import without_undone
from findings.models import Finding, Unknown
from findings.models.runtime import ProbeSet
from findings.models.unknowns import UnknownEvent
from findings.triage.disputes import ResolverEligibility, eligibility_to_resolve, resolver_of
from findings.unknowns.event_data import DisputeEndData, ProbeDisputeData
from findings.vocabulary import Action, MemberRole, RunOrigin, UnknownAction, UnknownState

_MAX_EARLIER_ANSWERS = 5


def access_unknown(user: User, unknown_id: int, *, lock: bool = False) -> tuple[ProjectAccess, Unknown]:
    unknowns = Unknown.objects.filter(pk=min(unknown_id, LARGEST_ID)).annotate(role=role_subquery(user, "project"))
    if lock:  # Apart from the joins: a query that waited for the lock would still see the rows that it joined before.
        list(Unknown.objects.filter(pk=min(unknown_id, LARGEST_ID)).select_for_update(no_key=True).values("pk"))
    unknowns = unknowns.select_related("project", "assignee", "run", "finding").defer("finding__search")
    if (unknown := unknowns.first()) is None:
        raise NotFound
    return authorize(user, unknown.project, unknown.role), unknown


def open_disputes(test: Unknown, events: Sequence[UnknownEvent]) -> list[UnknownEvent]:
    endings = (UnknownAction.RESOLVE, UnknownAction.WITHDRAW)
    ended = {DisputeEndData.of(event).dispute for event in events if event.step in endings}
    raised = (event for event in events if event.step == UnknownAction.DISPUTE and event.pk not in ended)
    return [event for event in raised if ProbeDisputeData.of(event).digest == test.probes_digest]


class UnknownDetail:
    def __init__(self, access: ProjectAccess, unknown: Unknown) -> None:
        self.access = access
        self.unknown = unknown

    @cached_property
    def case(self) -> FindingCase | None:
        """Of its finding; or, if that is merged, of the one that was kept."""
        if not (finding_id := self.unknown.finding_id):
            return None
        head = Finding.objects.filter(pk=finding_id).values(head=of_head("id"))
        return FindingCase(with_case_relations(Finding.objects.all()).get(pk=head[:1]))

    @cached_property
    def events(self) -> list[UnknownEvent]:
        """Oldest first."""
        return list(self.unknown.events.select_related("by").order_by("id"))

    @property
    def written_answer(self) -> UnknownEvent | None:
        """The one in force, or the one that a run outdated."""
        latest = next((each for each in reversed(self.events) if each.step == UnknownAction.ANSWER), None)
        in_force = latest and self.unknown.state == UnknownState.ANSWERED and latest.reason == self.unknown.answer
        return latest if in_force or self.unknown.outdated else None

    @property
    def rests_on(self) -> AnswerData:
        return AnswerData.of(self.written_answer) if self.written_answer else AnswerData()

    @cached_property
    def probe_sets(self) -> list[ProbeSet]:
        """Oldest first, with those that were set aside."""
        return list(self.unknown.probe_sets.select_related("by").order_by("id")) if self.unknown.is_test else []

    @property
    def frozen(self) -> ProbeSet | None:
        return next((each for each in self.probe_sets if each.digest == self.unknown.probes_digest), None)

    @property
    def disputes(self) -> list[UnknownEvent]:
        return open_disputes(self.unknown, self.events)

    @cached_property
    def earlier_answers(self) -> list[Unknown]:
        """Answered questions about the same finding or file. They are hints, and settle nothing here."""
        unknown = self.unknown
        if not unknown.is_open or not (unknown.finding_id or unknown.path):
            return []
        same = {"finding": unknown.finding_id} if unknown.finding_id else {"finding": None, "path": unknown.path}
        answered = Unknown.objects.filter(project=unknown.project_id, state=UnknownState.ANSWERED, pk__lt=unknown.pk)
        return list(answered.filter(**same).order_by("-id")[:_MAX_EARLIER_ANSWERS])

    @property
    def resolver(self) -> MemberRole:
        return resolver_of(self.case)

    def eligibility_for_dispute(self, dispute: UnknownEvent) -> ResolverEligibility:
        """The parties are the disputer, and whoever froze the probe."""
        assert self.frozen and dispute.by_id
        return eligibility_to_resolve(self.access, {dispute.by_id, self.frozen.by_id}, self.resolver)

    def involvement_of(self, person: User) -> str:
        """What the person did to the claim, “wrote” or “promoted”; else empty."""
        if self.case is None:
            return "wrote" if self.unknown.raised_by_id == person.pk else ""
        runs = (each.track.anchoring.run for each in self.case.group)
        if any(run.origin == RunOrigin.ANALYST and run.by_id == person.pk for run in runs):
            return "wrote"
        promotions = (each for each in without_undone(self.case.timeline) if each.action == Action.PROMOTE)
        return "promoted" if any(each.by_id == person.pk for each in promotions) else ""

    def why_not_tester(self, person: User) -> str:
        """Why this person may not be the tester; empty if they may."""
        involvement = "" if self.access.project.works_alone else self.involvement_of(person)
        return f"{person.username} {involvement} this claim, so somebody else must test it." if involvement else ""

    @property
    def why_cannot_test(self) -> str:
        """Why the person who is looking may not freeze probes or record a result now; empty if they may."""
        unknown, user = self.unknown, self.access.user
        if unknown.state == UnknownState.SUPERSEDED:
            return "This test was superseded. A reviewer can reopen it."
        if unknown.is_open and unknown.assignee and unknown.assignee != user:
            return f"This test is assigned to {unknown.assignee.username}. A reviewer can reassign it."
        return self.why_not_tester(user)

    @property
    def preconditions(self) -> list[str]:
        """The claim's own, and those that a verifier or the asker found missing."""
        claimed = self.case.discovery.preconditions if self.case else []
        return list(dict.fromkeys([*claimed, *self.unknown.missing_preconditions]))

    @property
    def examined_version(self) -> str:
        return self.unknown.fix_version or (self.case.discovery.component_version if self.case else "")
