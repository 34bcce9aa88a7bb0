from tests.guarantees.filling import day
from tests.guarantees.world import APPROVERS, PROJECT, REVIEWERS, World, errand

STEPS = {"vendor-name": 1, "vendor-prepare": 2, "vendor-sent": 4, "vendor-reply": 2}
VERDICTS = {"approve-revision": 4, "decline-revision": 1}


class Vendors(World):
    @errand(2, *STEPS)
    def write_to_the_vendor(self):
        if finding := self.pick_finding("published"):
            for _ in range(2):
                yield from self.use(REVIEWERS, f"/findings/{finding}/vendor/", STEPS)

    @errand(1, "vendor-retest")
    def retest_the_fix(self):
        finding = self.pick_finding("published")
        page, given = f"/findings/{finding}/vendor/", {"fix_version": f"2.{self.words_made}", "due": day(1)}
        if finding and (yield from self.use(REVIEWERS, page, "vendor-retest", assignee="tester", **given)):
            test = self.project.unknowns.exclude(fix_version="").latest("id")
            yield from self.use("tester", f"{PROJECT}{test.route}", "unknown-result")

    @errand(2, "revise", *VERDICTS)
    def revise_the_advisory(self):
        if finding := self.pick_finding("published"):
            yield from self.use(REVIEWERS, f"/findings/{finding}/revise/", "revise")
            yield from self.use(APPROVERS, f"/findings/{finding}/revision/", VERDICTS)
