from urllib.parse import urlencode

from findings.queue.duplicates import DuplicatePair, unresolved_duplicates
from tests.guarantees.codebase import FILES
from tests.guarantees.world import PROJECT, REVIEWERS, World, errand

DECISIONS = {
    "decide-promote": 5,
    "decide-reject": 2,
    "decide-downgrade": 1,
    "decide-score": 2,
    "decide-send_back": 2,
    "decide-ask": 3,
    "decide-answer": 8,
    "decide-dispute": 1,
    "decide-resolve": 12,
    "decide-withdraw": 12,
    "decide-reopen": 3,
    "decide-undo": 3,
    "decide-comment": 1,
    "decide-assign": 1,
    "decide-strike": 0.3,
}
MERGES = {"decide-merge": 6, "decide-split": 1}


class Triage(World):
    @errand(14, *DECISIONS)
    def decide_one(self):
        person = "tester" if self.chance(0.1) else REVIEWERS
        yield from self.use(person, f"/findings/{self.pick_finding(merged=self.chance(0.1))}/", DECISIONS)

    @errand(2, "bulk")
    def decide_in_bulk(self):
        def tick(form):
            rows = form.offered("finding")
            return self.random.sample(rows, min(len(rows), 2))

        action = self.one_of(["reject", "promote", "downgrade", "reopen", "assign"])
        page = self.one_of([f"{PROJECT}?state=all", "/queue/?state=all"])
        yield from self.use(REVIEWERS, page, "bulk", action=action, finding=tick, overturn=self.one_of([None, "1"]))

    @errand(0.5, "decide-add_exhibit")
    def add_an_exhibit(self):
        if finding := self.pick_finding("open", "waiting", "promoted"):
            page = f"/findings/{finding}/file/?path={self.one_of(FILES)}"
            yield from self.use(REVIEWERS, page, "decide-add_exhibit", start_line=self.random.randint(1, 8))

    @errand(3, *MERGES)
    def merge_or_split(self):
        twins = [each.id for each in self.findings().values() if each.tool != "tiny"]
        self.busy_finding = self.one_of(twins)
        yield from self.use(REVIEWERS, f"/findings/{self.busy_finding}/", MERGES)

    @errand(2.5, "duplicates")
    def go_through_duplicates(self):
        button = "merge" if self.chance(0.9) else "split"
        page = f"{PROJECT}duplicates/"
        routes = {"duplicates": 1, "decide-merge": 1}  # A refusal may show the merge on a page of its own.
        yield from self.use(REVIEWERS, page, routes, lambda f: f.offered("action") in ([], [button]), action=button)

    @errand(0.5, "bulk")
    def decide_all_that_match(self):
        page = f"{PROJECT}?rule=R{self.random.randrange(5)}"
        yield from self.use(REVIEWERS, page, "bulk", action=self.one_of(["reject", "downgrade"]), all_matching="1")

    @errand(0.7, "merge-by-rule")
    def merge_by_rule(self):
        if rules := list(unresolved_duplicates(self.project.pk, DuplicatePair()).rules.values()):
            page = f"{PROJECT}duplicates/by-rule/?{urlencode(self.one_of(rules)._asdict())}"
            yield from self.use(REVIEWERS, page, "merge-by-rule", pair=lambda form: form.offered("pair")[:2])

    @errand(0.5, "severities")
    def set_a_severity(self):
        rule = self.one_of(["", *(f"R{number}" for number in range(5))])
        removes = self.chance(0.3)
        given = {} if removes else {"tool": "tiny", "rule": rule, "severity": self.one_of(["low", "critical"])}
        page = f"{PROJECT}severities/"
        yield from self.use("owner", page, "severities", lambda form: removes != ("reason" in form.values), **given)

    @errand(0.2, "stock-reasons")
    def edit_the_stock_reasons(self):
        page = f"{PROJECT}settings/reasons/"
        yield from self.use("owner", page, "stock-reasons", reason_5=self.new_word("reason"), gate_5="scope")

    @errand(0.7, "mutes", "lift-mute")
    def mute(self):
        if self.project.mutes.filter(lifted_by=None).exists():
            yield from self.use(REVIEWERS, f"{PROJECT}mutes/", "lift-mute")
        else:
            yield from self.use(REVIEWERS, f"{PROJECT}mutes/", "mutes", rule=f"R{self.random.randrange(5)}")

    @errand(0.2, "filters")
    def save_a_filter(self):
        page = self.one_of([f"{PROJECT}?state=all", "/queue/?state=all"])
        yield from self.use(REVIEWERS, page, "filters", name=self.new_word("name"))
