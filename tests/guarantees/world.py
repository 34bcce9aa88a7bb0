"""One project, the people at its pages, and how a step is taken.

An errand is a generator that yields after each request or job, so one step is one of those. Several are under way at
once, and Hypothesis picks the one that goes on. So forms get out of date as they do among colleagues.
"""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from random import Random
from typing import NamedTuple

from django.db import connection, transaction
from hypothesis import assume, note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from findings.jobs.runner import run_job
from findings.models import Job
from findings.models.runs import Variant
from findings.upkeep.audit import audit_project
from tests.guarantees.codebase import Codebase
from tests.guarantees.database import Derived, Writes
from tests.guarantees.filling import fill_in
from verifier.masking.redaction import MASK

REVIEWERS = ("reviewer", "colleague", "approver", "owner")
APPROVERS = ("approver", "owner")
PROJECT = "/p/shop/"
_FINDING = ("id", "tool", "title", "path", "state", "decided_severity", "presence", "branch", "merged_into", "evidence")
_UNKNOWN = ("id", "type", "assertion", "state", "answer", "finding", "path", "probes_digest", "disputed")


class Errand(NamedTuple):
    start: Callable
    weight: float
    routes: tuple[str, ...]  # The names of those to which it posts.
    one_at_a_time: str  # No two errands with the same word here are under way together.

    @property
    def feature(self):
        return self.start.__module__.rpartition(".")[2]


ERRANDS = []


def errand(weight, *routes, one_at_a_time=""):
    def register(start):
        ERRANDS.append(Errand(start, weight, routes, one_at_a_time))
        return start

    return register


class World(RuleBasedStateMachine):
    def __init__(self, stage, seed):
        super().__init__()
        self.stage, self.project, self.people, self.random = stage, stage.project, stage.people, Random(seed)
        self.code, self.purged, self.under_way, self.left_open, self.answered = Codebase(), set(), {}, [], []
        self.accepted = self.scan = self.busy_finding = None
        self.unmasked, self.masks_changed = set(), False  # `purged` also has the secrets that a scan reported.
        self.written, self.words_made, self.guarantees = set(), 0, []
        # Each project leans to some features, so that it gets deep into the states that those make together.
        features = sorted({each.feature for each in ERRANDS})
        self.leaning = {name: self.one_of([0.3, 1, 1, 2]) for name in features} | stage.leaning
        stage.reset()
        self._transaction = transaction.atomic()
        self._transaction.__enter__()
        self.writes = Writes()
        self.findings = self.derived(lambda: self._rows(self.project.findings, _FINDING))
        self.unknowns = self.derived(lambda: self._rows(self.project.unknowns, _UNKNOWN))
        self.originals = self.derived(lambda: dict(Variant.objects.values_list("finding", "original")))
        self.audit = self.derived(lambda: [str(each) for each in audit_project(self.project)])

    @initialize(varied=st.booleans())
    def begin(self, varied):
        assume(varied)  # Hypothesis starts with the simplest example, which would never overlap two errands.
        self.guarantees = [each(self) for each in self.stage.guarantees]

    @rule(slot=st.sampled_from([0, 0, 0, 0, 1, 1, 2]))
    def take_a_step(self, slot):
        """An errand that finds nothing to do ends without a step, and another one starts."""
        self.accepted, self.scan, self.written, self.masks_changed = None, None, set(), False
        self.stage.clock.shift(timedelta(seconds=1))
        while slot not in self.under_way or next(self.under_way[slot][1], "ended") == "ended":
            self.under_way.pop(slot, None)
            taken = {each.one_at_a_time for each, _ in self.under_way.values()} - {""}
            free = [each for each in ERRANDS if each.one_at_a_time not in taken]
            chosen = self.random.choices(free, [each.weight * self.leaning[each.feature] for each in free])[0]
            self.under_way[slot] = chosen, chosen.start(self)
        self.written |= self.writes.refresh()
        self.stage.tally.steps += 1

    def teardown(self):
        try:
            if not connection.needs_rollback:
                connection.check_constraints()  # As a commit would.
        finally:
            transaction.set_rollback(True)
            self._transaction.__exit__(None, None, None)

    @invariant()
    def the_guarantees_hold(self):
        self.tell("check")
        assert not self.audit(), f"the audit says: {self.audit()}"

    def tell(self, hook, *arguments):
        for guarantee in self.guarantees:
            getattr(guarantee, hook)(*arguments)

    def derived(self, compute):
        return Derived(self.writes, compute)

    @staticmethod
    def _rows(manager, fields):
        return {row.id: row for row in manager.order_by("id").values_list(*fields, named=True)}

    def group_of(self, finding_id):
        """The ids of the findings that are merged with this one, and its own."""
        head = self.findings()[finding_id].merged_into or finding_id
        return {each.id for each in self.findings().values() if head in (each.id, each.merged_into)}

    def flaw_of(self, finding_id):
        """Its group, with the originals and variants of its members, and so on."""
        flaw, more = set(), {finding_id}
        while more:
            flaw |= more
            pairs = [set(pair) for pair in self.originals().items() if flaw.intersection(pair)]
            more = set().union(*pairs, *map(self.group_of, more)) - flaw
        return flaw

    def masked(self, text):
        """A text that was read earlier, as it would read after the purges since."""
        for secret in self.purged:
            text = text.replace(secret, MASK)
        return text

    def one_of(self, choices):
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def chance(self, probability):
        return self.random.random() < probability

    def new_word(self, ending):
        self.words_made += 1
        return f"word{self.words_made}{ending}"

    def pick_finding(self, *states, merged=False):
        """An id, or None. Often that of the finding picked last, since faults lie where two features meet."""
        fitting = [
            each.id
            for each in self.findings().values()
            if (not states or each.state in states) and (merged or not each.merged_into)
        ]
        if fitting and (self.busy_finding not in fitting or self.chance(0.4)):
            self.busy_finding = self.one_of(fitting)
        return self.busy_finding if fitting else None

    def use(self, person, page, routes, where=lambda form: True, **given):
        """Opens the page and sends one of its forms. Returns the response if the form was accepted."""
        form = self.open(person, page, routes, where, **given)
        yield
        if form and self.chance(0.06):
            self.left_open.append(form)
        elif form:
            return (yield from self.submit(form, retry=partial(self.fill, routes=routes, where=where, **given)))
        return None

    def open(self, person, page, routes, where=lambda form: True, **given):
        """`routes` is the name of the form's route, or holds the weights of several. None if the page has none."""
        person = person if isinstance(person, str) else self.one_of(person)
        note(f"  {person} opens {page}")
        response = self.people[person].client.get(page, follow=True)
        assert response.status_code in (200, 400, 403, 404), f"{page} answers {response.status_code}"
        address = response.redirect_chain[-1][0] if response.redirect_chain else page
        return self.fill(self.people[person].forms_in(response, address), routes, where, **given)

    def fill(self, forms, routes, where=lambda form: True, **given):
        weights = {routes: 1} if isinstance(routes, str) else routes
        if not (forms := [form for form in forms if form.route.url_name in weights and where(form)]):
            return None
        form = self.random.choices(forms, [weights[form.route.url_name] for form in forms])[0]
        self.words_made += 1
        fill_in(form, self.random, self.words_made, given)
        self.tell("opened", form)
        return form

    def submit(self, form, retry=None):
        """`retry` fills in a form of the page that a refusal shows."""
        self.tell("sending", form)
        response = form.send()
        self.written |= self.writes.refresh()
        shown = {name: value for name, value in form.values.items() if value and name != "csrfmiddlewaretoken"}
        note(f"  {form.person} sends {form.address} {shown}: {response.status_code}")
        assert response.status_code in (200, 302, 400, 403, 404, 409), f"{form.address} answers {response.status_code}"
        self.stage.tally.count(form.route.url_name, response)
        if response.status_code < 400:
            self.accepted = form
            self.answered.append((form, response))
        self.tell("sent", form, response)
        if response.status_code >= 400:
            again = retry and self.chance(0.7) and retry(form.person.forms_in(response, form.address))
            yield
            return (yield from self.submit(again)) if again else None
        yield
        if self.chance(0.05):
            yield from self.send_again(form, response)
        return response

    def send_again(self, form, first):
        note(f"  {form.person} sends {form.address} again")
        second = form.send()
        self.written |= self.writes.refresh()
        self.tell("resent", form, first, second)
        yield

    def work(self, job_id, scan=None, *, may_refuse=False):
        """A worker takes the job. `scan` is the truth about the run that it makes."""
        run_job(job_id)
        job = Job.objects.get(pk=job_id)
        note(f"  a worker takes job {job_id}, {job.kind}: {job.state} {job.error} {job.result}")
        may_refuse |= bool(self.purged) and "no longer kept" in job.error  # A purge deletes archives.
        assert job.state in ("done", "cancelled", *["refused"] * may_refuse), (
            f"a job of the kind {job.kind} failed: {job.error}"
        )
        self.scan = scan if job.state == "done" else None
        self.stage.tally.done[f"job: {job.kind}"] += job.state == "done"
        yield


def job_of(response):
    """The id of the job to whose page a form led. None if it led elsewhere."""
    found = response and re.search(r"/jobs/(\d+)/", response.get("Location", ""))
    return found and int(found[1])
