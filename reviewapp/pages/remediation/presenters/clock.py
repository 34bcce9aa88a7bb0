"""One finding's remediation page."""

from datetime import date

from django.forms import Form
from django.utils.functional import cached_property

from findings.access import ProjectAccess, project_members
from findings.errors import NotFound
from findings.evidence.case import FindingCase
from findings.models import Event
from findings.models.remediation import Clock, ClockStatus, Proposal, Terms
from findings.remediation.finding_facts import cve_of
from findings.remediation.fixed_versions import is_dependency
from findings.remediation.locked_clock import can_edit_fix
from findings.remediation.proposal_input import input_digest
from findings.remediation.sync_clocks import ACTIVE_STATUSES
from findings.remediation.ticket_links import new_issue_link
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.pages.components.editing import RebasingForm, add_overwrites
from reviewapp.pages.remediation.forms import AcceptRiskForm, FixPlanForm, RecordFixForm, RestartClockForm
from verifier.vocabulary import Severity

FORMS: dict[str, type[Form]] = {
    "plan": FixPlanForm,
    "fixed": RecordFixForm,
    "accept": AcceptRiskForm,
    "restart": RestartClockForm,
}
_HISTORY_ACTIONS = (Action.REMEDIATION, Action.GONE, Action.BACK, Action.PROMOTE, Action.DOWNGRADE, Action.PUBLISH)


class ClockPage:
    def __init__(
        self,
        case: FindingCase,
        access: ProjectAccess,
        refused: dict[str, Form],
        proposal_id: int = 0,
        stale: bool = False,
    ) -> None:
        """`refused` holds the form that was just sent, by its name. `proposal_id` fills in the plan."""
        clocks = Clock.objects.select_related("owner", "accepted_by", "fixed_by", "project__terms")
        if not access.project.remediates or not (clock := clocks.filter(pk=case.finding.pk, cycle__gt=0).first()):
            raise NotFound("This finding has no clock. It gets one when it is promoted, if remediation is switched on.")
        clock.finding = case.finding
        self.clock, self._case, self._access, self._refused = clock, case, access, refused
        self._stale = stale
        self.terms: Terms = getattr(clock.project, "terms", None) or Terms()
        self.kev_due = (cve := cve_of(case.finding)) and access.project.exploited.filter(cve=cve).first()
        self.chosen_proposal = next((each for each in self.proposals if each.pk == proposal_id), None)

    @cached_property
    def proposals(self) -> list[Proposal]:
        """The rounds of the latest attempt, the last first."""
        latest = list(self._case.finding.proposals.select_related("ratification").order_by("-id")[:2])
        return [each for each in latest if each.basis == latest[0].basis]

    @property
    def proposals_are_stale(self) -> bool:
        basis = input_digest(self._case, self.clock, self.kev_due.due_on if self.kev_due else None)
        return bool(self.proposals) and self.proposals[0].basis != basis

    @property
    def may_ask(self) -> bool:
        unsettled = not self.proposals or self.proposals_are_stale or not hasattr(self.proposals[0], "ratification")
        if not unsettled:
            unsettled = self.proposals[0].round == 1 and not self.proposals[0].ratification.ratified
        return unsettled and self._access.can_review and self.clock.status == ClockStatus.RUNNING

    @property
    def may_downgrade(self) -> bool:
        finding = self._case.finding
        lower = (
            self.chosen_proposal is not None and Severity(self.chosen_proposal.severity).rank < finding.severity.rank
        )
        return lower and allows(Action.DOWNGRADE, self._access.role, finding)

    @property
    def new_issue(self) -> str:
        return "" if self.clock.ticket else new_issue_link(self.clock, self.terms)

    @property
    def history(self) -> list[Event]:
        return self._case.effective(*_HISTORY_ACTIONS)

    @cached_property
    def forms(self) -> dict[str, Form]:
        """The forms that this person may send now, and a refused one, so that its text is not lost."""
        status, can_edit, approves = self.clock.status, can_edit_fix(self._access, self.clock), self._access.can_approve
        offered = {
            "plan": can_edit and status != ClockStatus.SET_ASIDE,
            "fixed": can_edit and status in ACTIVE_STATUSES,
            "accept": approves and status in ACTIVE_STATUSES,
            "restart": approves if status == ClockStatus.ACCEPTED else can_edit and status in ("fixed", "gone"),
        }
        forms = {name: FORMS[name](initial=self._initial()) for name in FORMS if offered[name]} | self._refused
        for name, form in forms.items():
            if name in self._refused and self._stale:
                if isinstance(form, RebasingForm):
                    form.rebase(self._stored())
                add_overwrites(form, self._stored())
            form.auto_id = f"{name}_%s"
            if not is_dependency(self._case.finding) and "fix_version" in form.fields:
                form.fields["fix_version"].help_text = "Optional: the release that holds the fix."
        if "plan" in forms:
            forms["plan"].fields["owner"].widget.choices = [(name, name) for name in self._owners()]
        return forms

    def _owners(self) -> list[str]:
        people = [*project_members(self._access.project, MemberRole.TESTER), self._access.user, self.clock.owner]
        return sorted({person.username for person in people if person})

    def _stored(self) -> dict[str, str | date | None]:
        clock = self.clock
        return {
            "owner": clock.owner.username if clock.owner else None,
            "ticket": clock.ticket,
            "due_on": clock.chosen_due_on,
            "fix": clock.fix,
            "fix_version": clock.fix_version,
        }

    def _initial(self) -> dict[str, str | date | None]:
        clock, chosen_proposal, initial = self.clock, self.chosen_proposal, self._stored()
        if chosen_proposal and chosen_proposal.due_on and clock.status == ClockStatus.RUNNING:
            earlier = clock.due_on is None or chosen_proposal.due_on < clock.due_on
            initial["due_on"] = chosen_proposal.due_on if earlier else clock.chosen_due_on
        return initial | {"fix": (chosen_proposal or clock).fix, "fix_version": (chosen_proposal or clock).fix_version}
