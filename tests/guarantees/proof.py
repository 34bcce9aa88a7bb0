"""The first guarantee, for findings: none is gone without proof, and a rescan costs no decision."""

from findings.importing.ci_builds import build_result
from findings.importing.import_report import ImportResult
from findings.importing.rechecking import FOLLOWED_TOOLS
from tests.guarantees.codebase import ONE_LINE_FILE, TOOLS, feed_of, sink_of
from tests.guarantees.guarantee import Guarantee
from verifier.vocabulary import Severity


class NothingGoneWithoutProof(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.before = world.findings()
        self.once_gone = set()
        self.codes = []  # Each state of the flaws that a scan has shown.
        self.unread = set()  # Their titles name code that a run reported without its source.

    def check(self):
        before, now, scan = self.before, self.world.findings(), self.world.scan
        self.before = now
        for finding in now.values():
            if finding.presence == "gone" and finding.id in before and before[finding.id].presence != "gone":
                form = self.world.accepted  # Without the run that brought it back, the earlier proof stands.
                if not (form and form.route.url_name == "set-run-aside" and finding.id in self.once_gone):
                    self.check_the_proof(finding, scan)
                self.once_gone.add(finding.id)
        if scan:
            self.codes.append(scan.flaws)
            self.check_the_decisions(before, now)
        if scan and scan.has_source:
            self.check_what_is_new(before, now)
        if scan and scan.is_complete and scan.has_source:
            self.check_what_was_fixed(now, scan)
        if scan and scan.fails_a_build:
            lowered = self.world.project.findings.filter(owner_severity=Severity.LOW).exists()
            run = self.world.project.runs.latest("id")
            build = build_result(ImportResult([run]), Severity.LOW if lowered else Severity.HIGH)
            assert build.failing, "a branch changed a flaw's code, and its build passes"
        if scan and not scan.has_source:
            self.unread |= {pk for pk in before if before[pk].title != now[pk].title}
        elif scan:
            read = (each for each in now.values() if each.tool == scan.tool and each.path in scan.examined)
            self.unread -= {each.id for each in read if each.presence == "present"}

    def check_the_proof(self, finding, scan):
        name = f"#{finding.id}, {finding.title},"
        assert scan and (finding.tool == scan.tool or finding.tool not in TOOLS), f"{name} is gone without a scan"
        assert sink_of(finding.title) not in scan.sinks, f"{name} is in the code, and reads as gone"
        assert scan.is_complete or finding.tool in FOLLOWED_TOOLS, (
            f"{name} reads as gone after a run that is not complete"
        )
        if finding.tool in TOOLS and finding.path in scan.files:
            assert finding.path in scan.examined, f"{name} reads as gone, though its file was not examined"

    def check_the_decisions(self, before, now):
        rewritten = {each for each in before if sink_of(before[each].title) != sink_of(now[each].title)}
        refed = {each for each in before if feed_of(before[each].title) != feed_of(now[each].title)}
        refed -= self.unread
        rewritten |= {each.id for each in before.values() if each.path == ONE_LINE_FILE}  # By each release.
        rewritten |= self.unread | refed | {each.id for each in before.values() if self.follows_changed_code(each)}
        for old in before.values():
            new = now[old.id]
            if old.id in refed and self.world.scan.has_source and old.evidence == "anchored":
                head = now[new.merged_into or new.id]
                assert head.state not in ("promoted", "rejected"), (
                    f"#{head.id} keeps its decision, and is fed otherwise"
                )
            if (old.state, old.decided_severity) != (new.state, new.decided_severity):
                assert rewritten & self.world.group_of(old.id), f"#{old.id} lost its decision, and its code is the same"

    def follows_changed_code(self, finding):
        """No scanner rewords the title of a written report or an analyst's finding when its code changes."""
        number = (sink_of(finding.title) or [None])[0]
        states = [each if number is None else each.get(number) for each in self.codes]
        return finding.tool in FOLLOWED_TOOLS and any(each != states[-1] for each in states)

    def check_what_is_new(self, before, now):
        known = {(each.tool, sink_of(each.title)) for each in before.values() if each.tool in TOOLS and not each.branch}
        for new in (each for each in now.values() if each.id not in before and not each.branch):
            assert (new.tool, sink_of(new.title)) not in known, f"{new.title} is known, and came in as a new finding"

    def check_what_was_fixed(self, now, scan):
        flawed = {number for number, _ in scan.sinks} | scan.silenced  # Under such a comment, silence proves no fix.
        for finding in now.values():
            judged = finding.tool == scan.tool and not finding.branch and finding.path in scan.examined
            # The rest of the one line still stands, so the product cannot tell which part of it was the sink.
            if judged and finding.path != ONE_LINE_FILE and sink_of(finding.title)[0] not in flawed:
                assert finding.presence == "gone", f"#{finding.id} was fixed, and reads as {finding.presence}"
