from tests.guarantees.errands.remediation import CLOCK
from tests.guarantees.errands.triage import DECISIONS
from tests.guarantees.errands.unknowns import STEPS, page_of
from tests.guarantees.world import APPROVERS, World, errand


class Collisions(World):
    """Forms that are out of date, or sent twice."""

    @errand(5)
    def send_a_form_that_was_left_open(self):
        if self.left_open:
            yield from self.submit(self.left_open.pop(self.random.randrange(len(self.left_open))))

    @errand(3)
    def send_an_earlier_form_again(self):
        if self.answered:
            yield from self.send_again(*self.answered.pop(self.random.randrange(len(self.answered))))

    @errand(2)
    def two_people_save_the_same_page(self):
        own = f"/findings/{self.pick_finding()}/"
        pages = [
            (own, DECISIONS),
            (f"{own}disclosure/", {"disclosure": 1, "embargo": 1}),
            (f"{own}edit-advisory/", "edit-advisory"),
            (page_of(self.one_of(self.unknowns().values())), STEPS | {"unknown-retype": 4}),
        ]
        if promoted := self.pick_finding("promoted", "published"):
            pages.append((f"/findings/{promoted}/remediation/", CLOCK))
        page, routes = self.one_of(pages)
        yield from self.overtake(page, routes, page, routes)

    @errand(1)
    def overtake_an_approver(self):
        if finding := (yield from self.promote()):
            own = f"/findings/{finding}/"
            yield from self.overtake(f"{own}approve/", "approve", f"{own}disclosure/", {"disclosure": 2, "embargo": 1})

    def overtake(self, page, routes, other_page, other_routes):
        slow, quick = self.random.sample(APPROVERS, 2)
        form = self.open(slow, page, routes)
        yield
        if form:
            yield from self.use(quick, other_page, other_routes)
            yield from self.submit(form)
