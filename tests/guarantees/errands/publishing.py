from hypothesis import note

from reviewapp.exporting import FORMATS
from tests.guarantees.world import APPROVERS, PROJECT, REVIEWERS, World, errand

AFTERWARDS = {"decide-correct": 3, "decide-retract": 3, "decide-dispute": 1, "decide-resolve": 6, "decide-reopen": 6}


class Publishing(World):
    def promote(self):
        """Returns the id of a finding that is promoted, unless somebody got in the way."""
        if (finding := self.pick_finding("promoted")) and self.chance(0.5):
            return finding
        if finding := self.pick_finding("open", "waiting", "promoted"):
            yield from self.use(
                REVIEWERS if self.chance(0.4) else REVIEWERS[:2], f"/findings/{finding}/", "decide-promote"
            )
        return finding

    @errand(4, "decide-promote", "decide-publish", "approve")
    def promote_and_approve(self):
        if finding := (yield from self.promote()):
            if self.chance(0.1):
                yield from self.use(APPROVERS, f"/findings/{finding}/", "decide-publish", preview="1")
            yield from self.use(APPROVERS, f"/findings/{finding}/approve/", "approve", self.would_approve)

    @errand(1, "decide-merge", "decide-ask", "embargo", "approve")
    def merge_and_approve(self):
        """A short way to a group whose merged finding brings a test or an embargo with it."""
        states = ("open", "waiting", "promoted")
        twins = [each for each in self.findings().values() if each.tool == "twin" and each.state in states]
        if not (twin := self.one_of(each.id for each in twins if not each.merged_into)):
            return
        if self.chance(0.5):
            yield from self.use(APPROVERS, f"/findings/{twin}/disclosure/", "embargo")
        else:
            yield from self.use(REVIEWERS, f"/findings/{twin}/", "decide-ask", kind="needs_runtime_test")
        yield from self.use(REVIEWERS, f"/findings/{twin}/", "decide-merge")
        if head := self.findings()[twin].merged_into:
            yield from self.use(REVIEWERS[:2], f"/findings/{head}/", "decide-promote")
            yield from self.use(APPROVERS, f"/findings/{head}/approve/", "approve", self.would_approve)

    def would_approve(self, form):
        """A few press the button though the page has disabled it."""
        return not form.element.xpath(".//button[@disabled]") or self.chance(0.3)

    @errand(2, "edit-advisory")
    def edit_the_advisory(self):
        if finding := self.pick_finding("open", "waiting", "promoted"):
            yield from self.use(REVIEWERS, f"/findings/{finding}/edit-advisory/", "edit-advisory")

    @errand(4, "disclosure", "embargo")
    def disclose(self):
        page = f"/findings/{self.pick_finding(merged=True)}/disclosure/"
        if self.chance(0.5):
            yield from self.use(REVIEWERS[1:], page, "disclosure")
        else:
            lifting = self.chance(0.5)
            given = {"lift": lambda form: form.offered("lift") if lifting else ""}
            given |= {"also": lambda form: form.offered("also")} if self.chance(0.5) else {}
            yield from self.use(APPROVERS, page, "embargo", **given)

    @errand(6, *AFTERWARDS)
    def correct_or_retract(self):
        if finding := self.pick_finding("published", "retracted", "disputed"):
            yield from self.use(APPROVERS, f"/findings/{finding}/", AFTERWARDS)

    @errand(0.5, "correct-run")
    def correct_a_run(self):
        if self.pick_finding("published"):
            page = f"{PROJECT}runs/{self.project.runs.earliest('id').pk}/correct/"
            yield from self.use(APPROVERS, page, "correct-run", finding=lambda form: form.offered("finding"))

    @errand(3)
    def export(self):
        if self.project.publications.exists():
            query = {"format": self.one_of(FORMATS)} | self.one_of([{}, {"published": "1"}, {"public": "1"}])
            query |= {"embargoed": "1"} if "public" not in query and self.chance(0.6) else {}
            note(f"  the reviewer exports {query}")
            response = self.people["reviewer"].client.get(f"{PROJECT}export/", query)
            if (query["format"], response.status_code) != ("openvex", 400):  # It allows no empty document.
                assert response.status_code == 200, f"the export {query} answers {response.status_code}"
                self.tell("exported", query, response.getvalue().decode())
            yield
