from tests.guarantees.codebase import SECRETS
from tests.guarantees.world import PROJECT, REVIEWERS, World, errand
from verifier.report import WRITTEN_FORMAT

NEW = f"{PROJECT}reports/new/"


class Written(World):
    def pick_report(self):
        reports = (each.id for each in self.findings().values() if each.tool == WRITTEN_FORMAT and not each.merged_into)
        return self.one_of(reports)

    @errand(1.2, "new-report", one_at_a_time="scan")
    def paste_a_report(self, flaw=None):
        """It quotes a flaw's sink with a note, and may give a secret away or invent a second quote."""
        step = "file" if flaw else self.one_of(["check", "file", "file"])
        flaw = flaw or self.one_of(self.code.flaws[:2])
        if flaw.fixed:
            return
        sink = "\n".join(flaw.lines()[4:]) + f"  # @audit here {self.one_of(['', SECRETS[0]])}"
        more = self.one_of(["", "And:\n\n```\nwipe(disk, force=True)\n```\n", "## PoC\n\n```\nsend(evil)\n```\n"])
        text = (
            f"# Flaw {flaw.number}.{flaw.version}\n\nReporter: {self.one_of(['Ada Test', 'Bo Test'])}\n\n"
            f"The handler of order {flaw.number} evaluates what a visitor sends, {self.new_word('report')}.\n\n"
            f"```python\n{sink}\n```\n\n{more}"
        )
        form = self.open(REVIEWERS, NEW, "new-report", text=text, step=step)
        yield
        yield from self.submit(form)

    @errand(0.6, "decide-relabel")
    def say_what_a_block_is(self):
        if report := self.pick_report():
            self.busy_finding = report
            page, kind = f"/findings/{report}/", lambda form: self.one_of(form.offered("kind")[:2])
            yield from self.use(REVIEWERS, page, "decide-relabel", kind=kind)

    @errand(0.5, "decide-merge")
    def merge_a_likely_duplicate(self):
        if report := self.pick_report():
            yield from self.use(
                REVIEWERS, f"/findings/{report}/similar/", "decide-merge", lambda form: form.values["other"]
            )

    @errand(0.6, "reports", "new-report", one_at_a_time="scan")
    def work_through_a_cluster(self):
        flaw = self.one_of(self.code.flaws[:2])
        for _ in range(2):
            yield from self.paste_a_report(flaw)
        action = self.one_of(["merge", "reject", "promote", "split"])
        given = {"member": []} if action == "split" else {}
        given |= {} if action in ("reject", "promote") else {"reason": ""}
        yield from self.use(
            REVIEWERS,
            f"{PROJECT}reports/",
            "reports",
            lambda form: action in form.offered("action"),
            action=action,
            **given,
        )
