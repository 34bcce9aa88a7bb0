"""The first guarantee: nothing is clean, gone or answered without proof."""

from tests.guarantees.machine import Guarantee


class NothingWithoutProof(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.fixed_once = set()  # A flaw that came back stays gone until a scan reports it.

    def decisions(self):
        return list(self.world.project.findings.order_by("id").values_list("state", "decided_severity"))

    def scanning(self):
        self.before = self.decisions()

    def scanned(self, edit, flaw, status, unparsed):
        assert self.decisions() == self.before, "no flaw's code changed, yet a finding is new or lost its decision"
        for each in self.world.code.flaws:
            presence = self.world.finding(each).presence
            if each.fixed:
                self.fixed_once.add(each.number)
            elif presence == "present":
                self.fixed_once.discard(each.number)
            if not each.fixed and presence == "gone":
                assert each.number in self.fixed_once, f"flaw {each.number} is in the code, and reads as gone"
            if each.fixed and status == "completed" and each.path != unparsed:
                assert presence == "gone", f"flaw {each.number} was fixed, and reads as {presence}"
