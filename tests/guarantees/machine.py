"""A state machine in which several people work on one project through its pages, while the code changes.

Each guarantee is a `Guarantee`, which watches what happens and checks after every step. A new feature adds its page to
`pages`, and what to type into its fields to `filling`.
"""

import shutil
from datetime import timedelta

import time_machine
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from findings.models import Project
from findings.remediation.tick import tick
from findings.upkeep.audit import audit_project
from tests.guarantees.codebase import FILES, SECRET, Codebase
from tests.guarantees.filling import fill_in
from tests.support.forms import Person

PEOPLE = ("reviewer", "colleague", "approver", "owner", "tester")
EDITS = ("pad", "reformat", "silence", "fix", "reword", "nothing")


class Guarantee:
    """Each hook may assert. `world` is the machine."""

    def __init__(self, world):
        self.world = world

    def opened(self, form):
        """A person has opened a page and filled in this form."""

    def sending(self, form):
        pass

    def sent(self, form, response):
        pass

    def resending(self, form):
        """The same form is about to be sent again, as after a double click or a lost reply."""

    def resent(self, form, first, second):
        pass

    def scanning(self):
        pass

    def scanned(self, edit, flaw, status, unparsed):
        pass

    def check(self):
        """After every step."""


class Machine(RuleBasedStateMachine):
    def __init__(self, desk, guarantees):
        super().__init__()
        self._transaction = transaction.atomic()
        self._transaction.__enter__()
        self._travel = time_machine.travel(timezone.now())
        self.clock = self._travel.start()
        shutil.rmtree(desk.folder, ignore_errors=True)
        Project.objects.filter(pk=desk.project.pk).update(is_public=True, remediates=True)
        desk.project.refresh_from_db()
        self.desk, self.project, self.code = desk, desk.project, Codebase(desk)
        self.people = {name: Person(getattr(desk.cast, name)) for name in PEOPLE}
        self.open_forms, self.sent_forms, self.forms_filled, self.purged = [], [], 0, False
        self.code.scan()
        self.guarantees = [each(self) for each in guarantees]

    def teardown(self):
        self._travel.stop()
        transaction.set_rollback(True)
        self._transaction.__exit__(None, None, None)

    def tell(self, hook, *arguments):
        for guarantee in self.guarantees:
            getattr(guarantee, hook)(*arguments)

    def finding(self, flaw):
        return self.project.findings.filter(rule=flaw.rule).earliest("id")

    def pages(self, finding):
        own = f"/findings/{finding.pk}/"
        unknowns = [f"/p/shop/{each.route}" for each in finding.unknowns.order_by("id")]
        others = [f"{own}{page}/" for page in ("approve", "edit-advisory", "disclosure", "remediation")]
        return [own, own, own, *others, *unknowns, *unknowns, "/p/shop/mutes/"]

    def open_form(self, data, person, page, action=None):
        """Fills in one form of the page, or that of this action. None if the person is offered none."""
        forms = [form for form in self.people[person].forms(page) if action in (None, form.action)]
        if not forms:
            return None
        form = forms[data.draw(st.integers(0, len(forms) - 1), f"which of {[each.action for each in forms]}")]
        self.forms_filled += 1
        form.words = fill_in(form, data.draw, self.forms_filled)
        self.tell("opened", form)
        return form

    def send(self, form):
        self.tell("sending", form)
        response = form.send()
        assert response.status_code in (200, 302, 400, 403, 409), (form.address, response.status_code)
        self.tell("sent", form, response)
        self.sent_forms.append((form, response))

    def send_or_keep(self, form, now):
        if form:
            self.send(form) if now else self.open_forms.append(form)

    def draw_finding(self, data):
        return self.finding(self.code.flaws[data.draw(st.integers(0, len(self.code.flaws) - 1), "flaw")])

    @rule(data=st.data(), person=st.sampled_from(PEOPLE), now=st.booleans())
    def use_any_form(self, data, person, now):
        pages = self.pages(self.draw_finding(data))
        self.send_or_keep(self.open_form(data, person, pages[data.draw(st.integers(0, len(pages) - 1), "page")]), now)

    @rule(data=st.data(), person=st.sampled_from(PEOPLE[:4]), approver=st.sampled_from(PEOPLE[2:4]), now=st.booleans())
    def promote_and_open_the_approval(self, data, person, approver, now):
        """A short way to the states around a publication, which single random steps seldom reach."""
        page = f"/findings/{self.draw_finding(data).pk}/"
        self.send_or_keep(self.open_form(data, person, page, "promote"), now=True)
        self.send_or_keep(self.open_form(data, approver, f"{page}approve/"), now)

    @rule(data=st.data(), people=st.permutations(PEOPLE[:4]))
    def two_people_save_the_same_page(self, data, people):
        finding = self.draw_finding(data)
        pages = [
            f"/findings/{finding.pk}/disclosure/",
            *(f"/p/shop/{each.route}" for each in finding.unknowns.order_by("id")),
        ]
        page = pages[data.draw(st.integers(0, len(pages) - 1), "page")]
        for form in [self.open_form(data, person, page) for person in people[:2]]:
            self.send_or_keep(form, now=True)

    @precondition(lambda self: self.open_forms)
    @rule(data=st.data(), person=st.sampled_from(PEOPLE[:4]))
    def work_where_somebody_has_a_form_open(self, data, person):
        address = self.open_forms[-1].address
        page = address.rsplit("/", 2)[0] + "/"
        pages = [page, f"{page}disclosure/", f"{page}edit-advisory/"] if page.startswith("/findings/") else [page]
        self.send_or_keep(self.open_form(data, person, pages[data.draw(st.integers(0, len(pages) - 1))]), now=True)

    @precondition(lambda self: self.open_forms)
    @rule(data=st.data())
    def send_a_form_that_was_left_open(self, data):
        self.send(self.open_forms.pop(data.draw(st.integers(0, len(self.open_forms) - 1), "form")))

    @precondition(lambda self: self.sent_forms)
    @rule(back=st.integers(1, 3))
    def send_a_form_again(self, back):
        form, first = self.sent_forms[-min(back, len(self.sent_forms))]
        if first.status_code < 400:
            self.tell("resending", form)
            self.tell("resent", form, first, form.send())

    @rule(data=st.data(), person=st.sampled_from(PEOPLE[:2]))
    def merge(self, data, person):
        """The flaws are not alike, so no page suggests it. This is the script's way, with the dispute form's fields."""
        finding, other = self.draw_finding(data), self.draw_finding(data)
        if form := self.open_form(data, person, f"/findings/{finding.pk}/", "dispute"):
            form.address, form.values["other"] = f"/findings/{finding.pk}/merge/", other.pk
            form.values["reason"], form.words = "", {}
            self.send(form)

    @rule(
        edit=st.sampled_from(EDITS),
        number=st.integers(0, 3),
        status=st.sampled_from(["completed", "completed", "completed", "failed"]),
        unparsed=st.sampled_from([None, None, None, *FILES]),
    )
    def edit_and_rescan(self, edit, number, status, unparsed):
        flaw = self.code.flaws[number]
        self.code.padding += edit == "pad"
        flaw.reformatted ^= edit == "reformat"
        flaw.silenced ^= edit == "silence"
        flaw.fixed ^= edit == "fix"
        if edit == "reword":
            self.forms_filled += 1
            flaw.title = f"Flaw {number} word{self.forms_filled}title"
        self.tell("scanning")
        self.code.scan(status=status, unparsed=unparsed)
        self.tell("scanned", edit, flaw, status, unparsed)

    @rule(data=st.data(), person=st.sampled_from(PEOPLE[:2]), action=st.sampled_from(["reject", "reopen", "assign"]))
    def decide_in_bulk(self, data, person, action):
        picked = [self.draw_finding(data) for _ in range(2)]
        if form := self.open_form(data, person, "/p/shop/?state=all", "bulk"):
            form.values |= {"action": action, "finding": [f"{each.pk}:{each.version}" for each in picked]}
            self.send(form)

    @rule()
    def make_the_tester_a_viewer_and_a_tester_again(self):
        tester = self.people["tester"].user
        for role in ("viewer", "tester"):
            forms = self.people["owner"].forms("/p/shop/settings/")
            form = next(each for each in forms if each.action == "role" and each.values["username"] == "tester")
            form.values["role"] = role
            assert form.send().status_code == 302
            assert not self.project.findings.filter(assignee=tester).exists()
            assert not self.project.unknowns.filter(assignee=tester, state="open").exists()

    @precondition(lambda self: not self.purged)
    @rule(data=st.data())
    def purge_the_secret(self, data):
        digest = self.desk.case(self.draw_finding(data)).stored_exhibits[0].exhibit.digest
        for form in self.people["owner"].forms(f"/p/shop/settings/purge/{digest}/"):
            form.values |= {"text": SECRET, "reason": "It leaked.", "step": "purge"}
            self.purged = form.send().status_code == 200

    @rule(hours=st.sampled_from([1, 30]))
    def let_time_pass(self, hours):
        self.clock.shift(timedelta(hours=hours))
        for person in self.people.values():
            person.stay_signed_in()
        self.sent_forms = self.sent_forms if hours == 1 else []
        tick()

    @invariant()
    def the_guarantees_hold(self):
        self.tell("check")

    @invariant()
    def the_audit_is_clean(self):
        assert [str(each) for each in audit_project(self.project)] == []
