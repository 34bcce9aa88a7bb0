from tests.guarantees.codebase import FILES
from tests.guarantees.world import PROJECT, REVIEWERS, World, errand

TEST = "needs_runtime_test"
STEPS = {
    "unknown-answer": 4,
    "unknown-assign": 1,
    "unknown-retype": 1,
    "unknown-reopen": 2,
    "unknown-result": 4,
    "unknown-dispute": 1,
    "unknown-resolve": 8,
    "unknown-withdraw": 8,
    "unknown-comment": 1,
}
HAND_OFFS = ("unknown-question", "unknown-block", "unknown-hand_back")
TESTERS = ("tester", "tester", "colleague", "owner")


def page_of(unknown):
    return f"{PROJECT}{'tests' if unknown.type == TEST else 'unknowns'}/{unknown.id}/"


class Unknowns(World):
    def tests(self):
        return [each for each in self.unknowns().values() if each.type == TEST]

    @errand(6, *STEPS)
    def work_on_an_unknown(self):
        yield from self.use(REVIEWERS, page_of(self.one_of(self.unknowns().values())), STEPS)

    @errand(5, *STEPS)
    def work_on_a_test(self):
        if test := self.one_of([each for each in self.tests() if each.disputed] or self.tests()):
            yield from self.use(TESTERS, page_of(test), STEPS)

    @errand(2, *STEPS)
    def dispute_a_probe(self):
        if test := self.one_of(each for each in self.tests() if each.probes_digest):
            yield from self.use(TESTERS, page_of(test), "unknown-dispute")
            yield from self.use(REVIEWERS, page_of(test), {"unknown-resolve": 1, "unknown-withdraw": 2})

    @errand(1.5, "unknown-assign", *HAND_OFFS)
    def assign_a_test_and_hear_back(self):
        if test := self.one_of(each for each in self.tests() if each.state == "open"):
            yield from self.use(REVIEWERS, page_of(test), "unknown-assign", assignee="tester")
            form = self.open("tester", page_of(test), "unknown-comment")
            yield
            if buttons := form and form.element.xpath(".//button/@formaction"):
                form.press(self.one_of(buttons))
                yield from self.submit(form)

    @errand(1, "dismiss")
    def read_the_inbox(self):
        yield from self.use(list(self.people), "/inbox/", "dismiss")

    @errand(1.5, "decide-ask")
    def ask_for_a_test(self):
        finding = self.pick_finding("open", "promoted") or self.pick_finding()
        yield from self.use(REVIEWERS, f"/findings/{finding}/", "decide-ask", kind=TEST)

    @errand(3, "write-probes")
    def freeze_probes(self):
        if test := self.one_of(each for each in self.tests() if each.state == "open" and not each.probes_digest):
            yield from self.use(TESTERS, f"{page_of(test)}probes/", "write-probes", kind=None)

    @errand(1, "raise-unknown")
    def raise_an_unknown(self):
        about = f"?finding={self.pick_finding(merged=True)}" if self.chance(0.7) else ""
        yield from self.use(REVIEWERS, f"{PROJECT}unknowns/new/{about}", "raise-unknown")

    @errand(2.5, "unknowns-bulk")
    def settle_in_bulk(self):
        def tick(form):
            rows = form.offered("unknown")
            return self.random.sample(rows, min(len(rows), 2))

        page, action = self.one_of(
            [
                *(("unknowns/", action) for action in ("answer", "answer", "assign", "retype")),
                ("unknowns/?type=closed", "reopen"),
                (f"unknowns/?file={FILES[0]}&select=all&action=answer", "answer"),
                ("tests/", "assign"),
            ]
        )
        unused = {} if action == "answer" else {"text": None, "paths": None}
        yield from self.use(REVIEWERS, PROJECT + page, "unknowns-bulk", action=action, unknown=tick, **unused)

    @errand(0.2, "file-finding")
    def file_a_finding(self):
        run = self.project.runs.filter(source__isnull=False, branch="").latest("id")
        page = f"{PROJECT}runs/{run.pk}/file/?pick=sink:1-1:{self.one_of(FILES)}"
        yield from self.use(REVIEWERS, page, "file-finding")
